// Makes a load that spans several cache lines touch them in rising order.
//
//     load <32 x float>, %p   =>   load volatile <16 x float>, %p; load volatile <16 x float>, %p + 64
//
// The code generator cuts a wide access into registers, and often starts with the last. A processor that sees
// the lines of a stream out of order stops fetching ahead, and reads a quarter slower. `volatile` is only the
// means to keep the order, so this runs after all that optimises.
#include "compiler/cpu/passes.h"
#include "compiler/ir/build.h"

#include <stdlib.h>

#define LINE_BYTES 64

// The number of lines, or 0 if the access is to be left.
static unsigned count_lines(LLVMValueRef access)
{
    if (!LLVMIsALoadInst(access) || is_ordered_access(access) ||
        LLVMGetPointerAddressSpace(LLVMTypeOf(accessed_address(access))) != SPACE_GLOBAL)
        return 0;
    LLVMTypeRef type = accessed_type(access);
    uint64_t bytes = is_vector(type) ? LLVMSizeOfTypeInBits(layout_of(function_of(access)), type) / 8 : 0;
    bool is_power_of_two = (bytes & (bytes - 1)) == 0;
    return bytes > LINE_BYTES && is_power_of_two && bytes >= element_count(type) ? bytes / LINE_BYTES : 0;
}

static void split_load(LLVMBuilderRef builder, LLVMValueRef load, unsigned lines)
{
    LLVMTypeRef whole = LLVMTypeOf(load);
    LLVMTypeRef line = LLVMVectorType(element_type(whole), element_count(whole) / lines);
    unsigned alignment = LLVMGetAlignment(load) < LINE_BYTES ? LLVMGetAlignment(load) : LINE_BYTES;
    LLVMValueRef *parts = allocate(lines, sizeof(*parts));
    LLVMPositionBuilderBefore(builder, load);
    for (unsigned i = 0; i < lines; i++) {
        LLVMValueRef offset = integer(builder, 64, (int64_t)i * LINE_BYTES);
        parts[i] =
            build_load(builder, line, build_byte_offset(builder, accessed_address(load), offset), alignment);
        LLVMSetVolatile(parts[i], true);
        copy_alias_scopes(parts[i], load);
    }
    replace_instruction(load, build_concatenation(builder, parts, lines));
    free(parts);
}

bool order_lines(LLVMValueRef function)
{
    LLVMBuilderRef builder = create_builder(function);
    bool progress = false;
    FOR_EACH_INSTRUCTION (instruction, function) {
        unsigned lines = count_lines(instruction);
        if (lines)
            split_load(builder, instruction, lines);
        progress |= lines != 0;
    }
    LLVMDisposeBuilder(builder);
    return progress;
}
