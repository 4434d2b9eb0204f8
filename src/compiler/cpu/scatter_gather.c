// Loads and stores whose lanes may be anywhere.
//
// Within a small object the lanes are 32-bit offsets from one pointer, which takes half the registers of
// pointers. A load that is made lane by lane sends idle lanes somewhere harmless rather than branching on
// each.
#include "compiler/bindings/surgery.h"
#include "compiler/cpu/addresses.h"
#include "compiler/cpu/context.h"

#define MAX_NARROWING_DEPTH 6
#define HARMLESS_NAME "als.harmless"

// All lanes of an integer's low 32 bits, computed in 32 bits where its operations allow.
static LLVMValueRef narrow(struct vectorizer *v, LLVMValueRef value, int depth)
{
    LLVMBuilderRef builder = v->builder;
    LLVMTypeRef word = integer_type(builder, 32);
    struct shape shape = shape_of(&v->shapes, value);
    if (is_uniform_in_row(shape))
        return broadcast(v, LLVMBuildIntCast2(builder, base_of(v, value), word, true, ""));
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    LLVMTypeRef words = LLVMVectorType(word, v->width);
    if (depth && LLVMGetIntTypeWidth(LLVMTypeOf(value)) == 64) {
        if (opcode == LLVMZExt || opcode == LLVMSExt)
            return LLVMBuildIntCast2(builder, vector_of(v, LLVMGetOperand(value, 0)), words,
                                     opcode == LLVMSExt, "");
        bool shifts = opcode == LLVMShl && LLVMIsAConstantInt(LLVMGetOperand(value, 1)) &&
                      LLVMConstIntGetZExtValue(LLVMGetOperand(value, 1)) < 32;
        if (shifts || opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMAnd ||
            opcode == LLVMOr || opcode == LLVMXor) {
            LLVMValueRef left = narrow(v, LLVMGetOperand(value, 0), depth - 1);
            return LLVMBuildBinOp(builder, opcode, left, narrow(v, LLVMGetOperand(value, 1), depth - 1), "");
        }
    }
    return LLVMBuildIntCast2(builder, vector_of(v, value), words, true, "");
}

// The byte offsets of an address from its root.
static LLVMValueRef build_offsets(struct vectorizer *v, LLVMValueRef address)
{
    LLVMBuilderRef builder = v->builder;
    LLVMTypeRef word = integer_type(builder, 32);
    LLVMValueRef offsets = NULL;
    LLVMValueRef root = address_root(address);
    LLVMValueRef shared = LLVMConstNull(word);
    for (; address != root; address = LLVMGetOperand(address, 0)) {
        if (!LLVMIsAGetElementPtrInst(address))
            continue;
        // With its varying indices at zero, the address gives the part that all lanes share.
        LLVMValueRef inputs[8] = {LLVMConstNull(LLVMTypeOf(address))};
        if (input_count(address) > COUNT_OF(inputs))
            return NULL;
        for (unsigned i = 1; i < input_count(address); i++) {
            LLVMValueRef index = LLVMGetOperand(address, i);
            bool uniform = is_uniform_in_row(shape_of(&v->shapes, index));
            inputs[i] = uniform ? base_of(v, index) : LLVMConstNull(LLVMTypeOf(index));
            if (uniform)
                continue;
            LLVMValueRef term = narrow(v, index, MAX_NARROWING_DEPTH);
            term = LLVMBuildMul(builder, term,
                                integer_like(LLVMTypeOf(term), index_scale(v->layout, address, i)), "");
            offsets = offsets ? LLVMBuildAdd(builder, offsets, term, "") : term;
        }
        LLVMValueRef part = LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(address), inputs[0],
                                          inputs + 1, input_count(address) - 1, "");
        shared = LLVMBuildAdd(builder, shared, LLVMBuildPtrToInt(builder, part, word, ""), "");
    }
    return offsets ? LLVMBuildAdd(builder, offsets, broadcast(v, shared), "") : NULL;
}

// Whether a pointer is the start of an object, and so can be read if any part of the object can. An argument
// may point to the middle or the end of shared virtual memory.
static bool starts_object(LLVMValueRef root)
{
    return LLVMIsAAllocaInst(root) || LLVMIsAGlobalVariable(root) || context_value_of(root) != NOT_CONTEXT;
}

static LLVMValueRef harmless_offsets(struct vectorizer *v, LLVMValueRef root, LLVMValueRef offsets)
{
    if (starts_object(root))
        return LLVMConstNull(LLVMTypeOf(offsets));
    LLVMValueRef active =
        build_binary_intrinsic(v->builder, "llvm.cttz", mask_bits(v, v->mask), integer(v->builder, 1, true));
    return broadcast(v, LLVMBuildExtractElement(v->builder, offsets, active, ""));
}

static LLVMValueRef harmless_address(struct vectorizer *v, LLVMValueRef access)
{
    LLVMModuleRef module = builder_module(v->builder);
    LLVMValueRef zeros = LLVMGetNamedGlobal(module, HARMLESS_NAME);
    if (!zeros) {
        LLVMTypeRef type = LLVMArrayType2(integer_type(v->builder, 8), ALS_CPU_ALIGNMENT);
        zeros = LLVMAddGlobal(module, type, HARMLESS_NAME);
        LLVMSetInitializer(zeros, LLVMConstNull(type));
        LLVMSetLinkage(zeros, LLVMPrivateLinkage);
        LLVMSetAlignment(zeros, ALS_CPU_ALIGNMENT);
    }
    return LLVMBuildPointerCast(v->builder, zeros, LLVMTypeOf(accessed_address(access)), "");
}

static bool has_instruction_for(struct vectorizer *v, LLVMValueRef access)
{
    LLVMTypeRef type = accessed_type(access);
    uint64_t size = LLVMStoreSizeOfType(v->layout, type);
    if (is_vector(type) || (size != 4 && size != 8) || v->width < 4)
        return false;
    // Before mask registers came, a gather was slower than its loads unless it also saved handling the mask.
    return v->machine->has_mask_registers || (v->machine->has_gather && LLVMIsALoadInst(access) && v->mask);
}

LLVMValueRef scatter_or_gather(struct vectorizer *v, LLVMValueRef access)
{
    LLVMBuilderRef builder = v->builder;
    bool whole = has_instruction_for(v, access);
    if (!whole && v->mask &&
        (LLVMIsAStoreInst(access) ||
         LLVMStoreSizeOfType(v->layout, accessed_type(access)) > ALS_CPU_ALIGNMENT))
        return replicate(v, access);

    LLVMValueRef address = accessed_address(access);
    LLVMValueRef root = address_root(address);

    bool by_offsets = is_in_small_object(v, address) && is_uniform_in_row(shape_of(&v->shapes, root)) &&
                      (whole || !v->may_be_idle || starts_object(root));
    LLVMValueRef offsets = by_offsets ? build_offsets(v, address) : NULL;
    if (whole) {
        LLVMValueRef pointers =
            offsets ? build_byte_offset(builder, base_of(v, root), offsets) : vector_of(v, address);
        return emit_masked_access(v, access, pointers, stored_vector(v, access));
    }

    LLVMValueRef places = offsets ? offsets : vector_of(v, address);
    if (v->mask)
        places =
            blend(v, v->mask, places,
                  offsets ? harmless_offsets(v, root, offsets) : broadcast(v, harmless_address(v, access)));
    LLVMValueRef addresses[MAX_WIDTH];
    for (unsigned lane = 0; lane < v->width; lane++) {
        LLVMValueRef place = LLVMBuildExtractElement(builder, places, integer(builder, 32, lane), "");
        if (offsets)
            place = build_byte_offset(
                builder, base_of(v, root),
                LLVMBuildIntCast2(builder, place, integer_type(builder, 64), !starts_object(root), ""));
        addresses[lane] = place;
    }
    return access_each_lane(v, access, addresses);
}
