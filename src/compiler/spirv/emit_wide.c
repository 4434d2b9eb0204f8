// Integers of more than 64 bits, limb by limb. LLVM makes them from vectors that are read as one number, and
// Clang from _BitInt. All but division is here.
#include "compiler/spirv/emitter.h"

static struct parts copy_of(struct emitter *emitter, struct parts parts)
{
    struct parts copy = {writer_allocate(emitter->writer, parts.count, sizeof(struct part)), parts.count};
    memcpy(copy.items, parts.items, parts.count * sizeof(struct part));
    return copy;
}

static struct part widened(struct emitter *emitter, struct part limb)
{
    return resize(emitter, limb, 2 * LIMB_BITS);
}

// Sets a limb to the low half of a sum, and returns the high half.
static struct part settle(struct emitter *emitter, struct part *limb, struct part sum)
{
    limb->id = from_bits(emitter, *limb, sum);
    return combine_with(emitter, SpvOpShiftRightLogical, sum, LIMB_BITS);
}

static void add(struct emitter *emitter, struct parts result, struct parts left, struct parts right,
                bool subtracts)
{
    struct part carry = integer_constant(emitter, 2 * LIMB_BITS, subtracts);
    for (unsigned i = 0; i < result.count; i++) {
        struct part addend = widened(emitter, right.items[i]);
        if (subtracts)
            addend = combine_with(emitter, SpvOpBitwiseXor, addend, UINT32_MAX);
        struct part sum = combine(emitter, SpvOpIAdd, widened(emitter, left.items[i]), addend);
        carry = settle(emitter, &result.items[i], combine(emitter, SpvOpIAdd, sum, carry));
    }
}

static void multiply(struct emitter *emitter, struct parts result, struct parts left, struct parts right)
{
    for (unsigned i = 0; i < result.count; i++)
        result.items[i].id = constant_id(emitter->writer, KIND_32, 0);
    for (unsigned i = 0; i < result.count; i++) {
        struct part factor = widened(emitter, left.items[i]);
        struct part carry = integer_constant(emitter, 2 * LIMB_BITS, 0);
        for (unsigned j = 0; i + j < result.count; j++) {
            struct part sum = combine(emitter, SpvOpIMul, factor, widened(emitter, right.items[j]));
            sum = combine(emitter, SpvOpIAdd, sum, widened(emitter, result.items[i + j]));
            carry = settle(emitter, &result.items[i + j], combine(emitter, SpvOpIAdd, sum, carry));
        }
    }
}

static void toggle(struct emitter *emitter, struct parts parts, struct part mask)
{
    for (unsigned i = 0; i < parts.count; i++)
        parts.items[i].id =
            combine(emitter, SpvOpBitwiseXor, parts.items[i], resize(emitter, mask, parts.items[i].bits)).id;
}

// One step for each bit of the distance. NIR folds away those that a constant rules out.
static void shift(struct emitter *emitter, LLVMOpcode opcode, struct parts result, struct parts value,
                  struct part distance)
{
    struct part top = value.items[value.count - 1];
    struct part sign =
        combine_with(emitter, SpvOpShiftRightArithmetic, extend_sign(emitter, top), LIMB_BITS - 1);
    copy_ids(result, value);
    if (opcode == LLVMAShr)
        toggle(emitter, result, sign);
    struct parts moved = copy_of(emitter, result);
    for (int64_t step = 1; step < (int64_t)result.count * LIMB_BITS; step *= 2) {
        repack(emitter, moved, result, opcode == LLVMShl ? step : -step);
        struct part bit = combine_with(emitter, SpvOpBitwiseAnd, distance, (uint64_t)step);
        spirv_id taken = OPERATION(emitter->writer, SpvOpINotEqual, KIND_BOOL, bit.id,
                                   constant_id(emitter->writer, KIND_32, 0));
        select_parts(emitter, result, taken, moved, result);
    }
    if (opcode == LLVMAShr)
        toggle(emitter, result, sign);
}

bool emit_wide(struct emitter *emitter, LLVMOpcode opcode, struct parts result, struct parts left,
               struct parts right)
{
    if (opcode == LLVMAdd || opcode == LLVMSub) {
        add(emitter, result, left, right, opcode == LLVMSub);
    } else if (opcode == LLVMMul) {
        multiply(emitter, result, left, right);
    } else if (opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr) {
        shift(emitter, opcode, result, left, right.items[0]);
    } else if (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor) {
        SpvOp logic = opcode == LLVMAnd  ? SpvOpBitwiseAnd
                      : opcode == LLVMOr ? SpvOpBitwiseOr
                                         : SpvOpBitwiseXor;
        for (unsigned i = 0; i < result.count; i++)
            result.items[i].id = combine(emitter, logic, left.items[i], right.items[i]).id;
    } else if (opcode == LLVMSExt) {
        // With the sign bit toggled the number is biased by that bit, and never negative.
        struct parts biased = copy_of(emitter, left);
        struct part *top = &biased.items[biased.count - 1];
        *top = bits_of(emitter, *top);
        *top = combine_with(emitter, SpvOpBitwiseXor, *top, UINT64_C(1) << (top->bits - 1));
        struct parts bias = copy_of(emitter, result);
        struct part one = integer_constant(emitter, 1, 1);
        repack(emitter, bias, (struct parts){&one, 1},
               (int64_t)(top->position - biased.items[0].position) + top->bits - 1);
        repack(emitter, result, biased, 0);
        add(emitter, result, result, bias, true);
    } else {
        return false;
    }
    return true;
}

spirv_id emit_wide_comparison(struct emitter *emitter, LLVMIntPredicate predicate, struct parts left,
                              struct parts right)
{
    struct writer *writer = emitter->writer;
    bool is_signed = predicate >= LLVMIntSGT;
    bool holds_if_equal = predicate == LLVMIntEQ || predicate == LLVMIntUGE || predicate == LLVMIntULE ||
                          predicate == LLVMIntSGE || predicate == LLVMIntSLE;
    bool holds_if_less = predicate == LLVMIntNE || predicate == LLVMIntULT || predicate == LLVMIntULE ||
                         predicate == LLVMIntSLT || predicate == LLVMIntSLE;
    bool orders = predicate != LLVMIntEQ && predicate != LLVMIntNE;

    // The highest limb that differs decides.
    spirv_id result = constant_id(writer, KIND_BOOL, holds_if_equal);
    for (unsigned i = 0; i < left.count; i++) {
        bool has_sign = is_signed && i == left.count - 1;
        spirv_id a = (has_sign ? extend_sign(emitter, left.items[i]) : left.items[i]).id;
        spirv_id b = (has_sign ? extend_sign(emitter, right.items[i]) : right.items[i]).id;
        spirv_id verdict = orders ? OPERATION(writer, has_sign ? SpvOpSLessThan : SpvOpULessThan, KIND_BOOL,
                                              holds_if_less ? a : b, holds_if_less ? b : a)
                                  : constant_id(writer, KIND_BOOL, holds_if_less);
        result = OPERATION(writer, SpvOpSelect, KIND_BOOL, OPERATION(writer, SpvOpIEqual, KIND_BOOL, a, b),
                           result, verdict);
    }
    return result;
}
