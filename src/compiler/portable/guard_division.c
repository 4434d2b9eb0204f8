// Makes integer division and remainder safe for every operand.
//
//     %q = udiv i32 %a, %b   =>   %q = udiv i32 %a, (%b == 0 ? 1 : %b)
//     %q = sdiv i32 %a, %b   =>   %t = sdiv i32 %a, (%b == 0 || %b == -1 ? 1 : %b)
//                                 %q = %b == -1 ? 0 - %t : %t
//
// OpenCL C gives division by zero an unspecified value and forbids an exception, while processors trap and
// LLVM takes the operation to be unreachable. The new divisor depends on the old one alone, so it stays
// uniform or loop-invariant if that was.
#include "compiler/ir/build.h"
#include "compiler/portable/passes.h"

#include <llvm-c/DebugInfo.h>

static bool is_safe(LLVMValueRef divisor, bool is_signed)
{
    LLVMTypeRef type = LLVMTypeOf(divisor);
    if (!LLVMIsConstant(divisor))
        return false;
    if (!is_vector(type))
        return LLVMIsAConstantInt(divisor) && !LLVMIsNull(divisor) &&
               !(is_signed && divisor == LLVMConstAllOnes(type));
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++) {
        LLVMValueRef element = LLVMGetAggregateElement(divisor, i);
        if (!element || !is_safe(element, is_signed))
            return false;
    }
    return true;
}

static void guard(LLVMBuilderRef builder, LLVMValueRef division, bool is_signed)
{
    LLVMTypeRef type = LLVMTypeOf(division);
    LLVMValueRef minus_one = LLVMConstAllOnes(type);
    LLVMValueRef one = LLVMConstNeg(minus_one);
    LLVMPositionBuilderBefore(builder, division);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(division));

    // An uninitialised divisor must have one value for both the test and the division.
    LLVMValueRef divisor = LLVMBuildFreeze(builder, LLVMGetOperand(division, 1), "");
    LLVMValueRef unsafe =
        is_signed ? LLVMBuildICmp(builder, LLVMIntULE, LLVMBuildAdd(builder, divisor, one, ""), one, "")
                  : LLVMBuildIsNull(builder, divisor, "");
    LLVMValueRef safe = LLVMBuildSelect(builder, unsafe, one, divisor, "");
    if (LLVMGetInstructionOpcode(division) != LLVMSDiv) {
        LLVMSetOperand(division, 1, safe);
        return;
    }
    LLVMValueRef quotient = LLVMBuildSDiv(builder, LLVMGetOperand(division, 0), safe, "");
    LLVMValueRef negates = LLVMBuildICmp(builder, LLVMIntEQ, divisor, minus_one, "");
    LLVMValueRef negated = LLVMBuildNeg(builder, quotient, "");
    replace_instruction(division, LLVMBuildSelect(builder, negates, negated, quotient, ""));
}

bool guard_division(LLVMModuleRef module)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    bool changed = false;
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_INSTRUCTION (instruction, function) {
            LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
            bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
            if (!is_signed && opcode != LLVMUDiv && opcode != LLVMURem)
                continue;
            if (is_safe(LLVMGetOperand(instruction, 1), is_signed))
                continue;
            guard(builder, instruction, is_signed);
            changed = true;
        }
    }
    LLVMDisposeBuilder(builder);
    return changed;
}
