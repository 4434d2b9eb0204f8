// Replaces the poison that Clang's constant folder leaves with zeros.
//
//     br i1 poison, ...              =>   br i1 false, ...
//     store i32 poison, ptr %p       =>   store i32 0, ptr %p
//
// `1 / 0` and `(int)1e30f` fold to poison, and LLVM deletes code that branches on it or uses it in an
// address. In OpenCL C both only have an unspecified value. The poison that vectors are built from stays.
#include "compiler/frontend/passes.h"
#include "compiler/ir/walk.h"

enum {
    MAX_ELEMENTS = 16
};

static LLVMValueRef without_poison(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (LLVMIsPoison(value))
        return LLVMGetTypeKind(type) == LLVMTargetExtTypeKind ? value : LLVMConstNull(type);
    if (!LLVMIsAConstantVector(value) || LLVMGetVectorSize(type) > MAX_ELEMENTS)
        return value;
    LLVMValueRef elements[MAX_ELEMENTS];
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++)
        elements[i] = without_poison(LLVMGetOperand(value, i));
    return LLVMConstVector(elements, LLVMGetVectorSize(type));
}

static bool is_filler(LLVMValueRef instruction, int operand)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMShuffleVector)
        return operand == 1;
    return (opcode == LLVMInsertElement || opcode == LLVMInsertValue) && operand == 0 &&
           LLVMIsPoison(LLVMGetOperand(instruction, 0));
}

bool define_poison(LLVMModuleRef module)
{
    bool changed = false;
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_INSTRUCTION (instruction, function) {
            for (int i = LLVMGetNumOperands(instruction); i-- > 0;) {
                LLVMValueRef operand = LLVMGetOperand(instruction, i);
                LLVMValueRef defined = without_poison(operand);
                if (defined == operand || is_filler(instruction, i))
                    continue;
                LLVMSetOperand(instruction, i, defined);
                changed = true;
            }
        }
    }
    return changed;
}
