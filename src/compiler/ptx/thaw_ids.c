// Removes the freezes that LLVM puts on ids when it joins branches, since they hide all that is known of
// them.
//
//     %f = freeze (or disjoint (shl nuw ctaid.x, 8), tid.x)   =>   or (shl ctaid.x, 8), tid.x
//
// Without its flags such arithmetic is never poison, and LLVM finds them again from the ranges.
#include "compiler/bindings/surgery.h"
#include "compiler/ir/build.h"
#include "compiler/ptx/passes.h"

#define MAX_DEPTH 8

static bool is_id_operation(LLVMValueRef value)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    return opcode == LLVMAdd || opcode == LLVMMul || opcode == LLVMOr || opcode == LLVMZExt ||
           (opcode == LLVMShl && LLVMIsAConstantInt(LLVMGetOperand(value, 1)));
}

static bool is_id(LLVMValueRef value, int depth)
{
    if (LLVMIsAConstantInt(value) || is_call_to_prefix(value, "llvm.nvvm.read.ptx.sreg."))
        return true;
    bool is = depth && is_id_operation(value);
    for (int i = 0; is && i < LLVMGetNumOperands(value); i++)
        is = is_id(LLVMGetOperand(value, i), depth - 1);
    return is;
}

static void drop_flags(LLVMValueRef value)
{
    if (!is_id_operation(value))
        return;
    llvm_drop_poison_flags(value);
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        drop_flags(LLVMGetOperand(value, i));
}

bool ptx_thaw_ids(LLVMValueRef function)
{
    bool progress = false;
    FOR_EACH_INSTRUCTION (freeze, function) {
        if (!LLVMIsAFreezeInst(freeze) || !is_id(LLVMGetOperand(freeze, 0), MAX_DEPTH))
            continue;
        drop_flags(LLVMGetOperand(freeze, 0));
        replace_instruction(freeze, LLVMGetOperand(freeze, 0));
        progress = true;
    }
    return progress;
}
