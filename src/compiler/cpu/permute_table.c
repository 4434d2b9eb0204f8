// Reads a small constant table by permuting registers that hold it, in place of a gather.
//
//     load i8, ptr (@table + %offset)   =>   %word = permute(table, %offset >> 2)
//                                            trunc (%word >> 8 * (%offset & 3))
//
// A permutation ignores the upper bits of its index and touches no memory, so idle lanes need no mask.
#include "compiler/cpu/addresses.h"

#define WORD_BYTES 4
#define REGISTER_WORDS 8
#define REGISTER_BYTES (REGISTER_WORDS * WORD_BYTES)
// With more, the blends cost as much as loads would.
#define MOST_REGISTERS 4

static unsigned table_bytes(const struct vectorizer *v, LLVMValueRef table)
{
    uint64_t bytes = LLVMABISizeOfType(v->layout, LLVMGlobalGetValueType(table));
    return bytes <= MOST_REGISTERS * REGISTER_BYTES ? (unsigned)bytes : 0;
}

bool can_permute_table(const struct vectorizer *v, LLVMValueRef access, LLVMValueRef root)
{
    LLVMTypeRef type = accessed_type(access);
    uint64_t size = LLVMStoreSizeOfType(v->layout, type);
    // Aligned like this, no value lies across two words.
    return v->machine->has_permute && v->width >= REGISTER_WORDS && LLVMIsALoadInst(access) &&
           !is_vector(type) && size <= WORD_BYTES && LLVMGetAlignment(access) >= size &&
           LLVMIsAGlobalVariable(root) && LLVMIsGlobalConstant(root) && LLVMGetAlignment(root) >= size &&
           table_bytes(v, root);
}

static LLVMValueRef load_register(struct vectorizer *v, LLVMValueRef table, unsigned start)
{
    LLVMBuilderRef builder = v->builder;
    unsigned left = table_bytes(v, table) - start;
    unsigned count = left < REGISTER_BYTES ? left : REGISTER_BYTES;
    LLVMValueRef bytes = build_load(builder, LLVMVectorType(integer_type(builder, 8), count),
                                    build_byte_offset(builder, table, integer(builder, 64, start)), 1);
    int picks[REGISTER_BYTES];
    for (unsigned i = 0; i < REGISTER_BYTES; i++)
        picks[i] = (int)(i < count ? i : count);
    // Padding in the table is undefined, and shares its word with values.
    bytes = build_shuffle(builder, LLVMBuildFreeze(builder, bytes, ""), LLVMConstNull(LLVMTypeOf(bytes)),
                          picks, REGISTER_BYTES);
    return LLVMBuildBitCast(builder, bytes, LLVMVectorType(integer_type(builder, 32), REGISTER_WORDS), "");
}

// Looks a register of byte offsets up in the `span` bytes from `start`; `span` is a power of two.
static LLVMValueRef look_up_words(struct vectorizer *v, LLVMValueRef table, LLVMValueRef offsets,
                                  unsigned start, unsigned span)
{
    LLVMBuilderRef builder = v->builder;
    LLVMTypeRef type = LLVMTypeOf(offsets);
    if (span == REGISTER_BYTES) {
        LLVMValueRef inputs[] = {load_register(v, table, start),
                                 LLVMBuildLShr(builder, offsets, integer_like(type, 2), "")};
        return build_intrinsic(builder, "llvm.x86.avx2.permd", NULL, 0, inputs, 2);
    }
    span /= 2;
    LLVMValueRef lower = look_up_words(v, table, offsets, start, span);
    if (start + span >= table_bytes(v, table))
        return lower;
    LLVMValueRef upper = look_up_words(v, table, offsets, start + span, span);
    LLVMValueRef is_lower =
        LLVMBuildIsNull(builder, LLVMBuildAnd(builder, offsets, integer_like(type, span), ""), "");
    return LLVMBuildSelect(builder, is_lower, lower, upper, "");
}

LLVMValueRef permute_table(struct vectorizer *v, LLVMValueRef load, LLVMValueRef table, LLVMValueRef offsets)
{
    LLVMBuilderRef builder = v->builder;
    LLVMTypeRef type = LLVMTypeOf(offsets);
    offsets = LLVMBuildFreeze(builder, offsets, "");
    LLVMValueRef parts[MAX_WIDTH / REGISTER_WORDS];
    for (unsigned i = 0; i < v->width / REGISTER_WORDS; i++)
        parts[i] = look_up_words(v, table, build_slice(builder, offsets, i * REGISTER_WORDS, REGISTER_WORDS),
                                 0, MOST_REGISTERS * REGISTER_BYTES);
    LLVMValueRef values = build_concatenation(builder, parts, v->width / REGISTER_WORDS);
    unsigned size = (unsigned)LLVMStoreSizeOfType(v->layout, accessed_type(load));
    if (size < WORD_BYTES) {
        LLVMValueRef within = LLVMBuildAnd(builder, offsets, integer_like(type, WORD_BYTES - 1), "");
        values = LLVMBuildLShr(builder, values, LLVMBuildShl(builder, within, integer_like(type, 3), ""), "");
        values =
            LLVMBuildTrunc(builder, values, LLVMVectorType(integer_type(builder, 8 * size), v->width), "");
    }
    return LLVMBuildBitCast(builder, values, widen_type(accessed_type(load), v->width), "");
}
