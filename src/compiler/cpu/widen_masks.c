// Keeps masks as wide as the data while they cross from block to block, on machines without mask registers.
//
//     phi <8 x i1>   =>   phi <8 x i32>, with a sign extension before and a sign test after
//
// LLVM would otherwise pack each into the narrowest vector that holds it, and unpack it at every use. Runs
// last: instcombine would undo it.
#include "compiler/bindings/surgery.h"
#include "compiler/cpu/passes.h"
#include "compiler/ir/build.h"
#include "compiler/ir/map.h"

#include <stdlib.h>

struct widener {
    LLVMBuilderRef builder;
    struct map wide;
};

static bool is_mask(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return is_vector(type) && is_integer(element_type(type)) && LLVMGetIntTypeWidth(element_type(type)) == 1;
}

static LLVMTypeRef wide_type(struct widener *widener, LLVMValueRef mask)
{
    return LLVMVectorType(integer_type(widener->builder, 32), element_count(LLVMTypeOf(mask)));
}

static LLVMValueRef wide_form(struct widener *widener, LLVMValueRef mask)
{
    LLVMValueRef wide = map_get(&widener->wide, mask);
    if (wide)
        return wide;
    if (LLVMIsAInstruction(mask))
        LLVMPositionBuilderBefore(widener->builder, instruction_after(mask));
    else if (LLVMIsAArgument(mask))
        LLVMPositionBuilderBefore(widener->builder,
                                  first_instruction_from(LLVMGetEntryBasicBlock(LLVMGetParamParent(mask))));
    wide = LLVMBuildSExt(widener->builder, mask, wide_type(widener, mask), "");
    map_put(&widener->wide, mask, wide);
    return wide;
}

static void narrow_at_uses(struct widener *widener, LLVMValueRef mask)
{
    FOR_EACH_USE (use, mask) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAPHINode(user) ||
            (!LLVMIsAPHINode(mask) && LLVMGetInstructionParent(user) == LLVMGetInstructionParent(mask)))
            continue;
        LLVMValueRef wide = wide_form(widener, mask);
        LLVMPositionBuilderBefore(widener->builder, user);
        llvm_set_use(use,
                     LLVMBuildICmp(widener->builder, LLVMIntSLT, wide, LLVMConstNull(LLVMTypeOf(wide)), ""));
    }
}

bool widen_masks(LLVMValueRef function)
{
    struct widener widener = {create_builder(function)};
    value_list masks = {0};
    value_list phis = {0};
    FOR_EACH_INSTRUCTION (instruction, function) {
        if (!is_mask(instruction))
            continue;
        PUSH(masks, instruction);
        if (!LLVMIsAPHINode(instruction))
            continue;
        PUSH(phis, instruction);
        LLVMPositionBuilderBefore(widener.builder, instruction);
        map_put(&widener.wide, instruction,
                LLVMBuildPhi(widener.builder, wide_type(&widener, instruction), ""));
    }
    for (size_t i = 0; i < masks.count; i++)
        narrow_at_uses(&widener, masks.items[i]);
    for (size_t i = 0; i < phis.count; i++) {
        LLVMValueRef phi = phis.items[i];
        for (unsigned j = 0; j < LLVMCountIncoming(phi); j++)
            add_incoming(wide_form(&widener, phi), wide_form(&widener, LLVMGetIncomingValue(phi, j)),
                         LLVMGetIncomingBlock(phi, j));
    }
    for (size_t i = 0; i < phis.count; i++)
        replace_instruction(phis.items[i], LLVMGetPoison(LLVMTypeOf(phis.items[i])));

    bool progress = widener.wide.count != 0;
    free((void *)phis.items);
    free((void *)masks.items);
    map_free(&widener.wide);
    LLVMDisposeBuilder(widener.builder);
    return progress;
}
