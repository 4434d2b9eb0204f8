#include "compiler/bindings/control_flow.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Function.h>

using namespace llvm;

struct llvm_control_flow {
    DominatorTree dominators;
    LoopInfo loops;

    explicit llvm_control_flow(Function &function) : dominators(function), loops(dominators)
    {
    }
};

llvm_control_flow *llvm_analyse_control_flow(LLVMValueRef function)
{
    return new llvm_control_flow(*unwrap<Function>(function));
}

void llvm_dispose_control_flow(llvm_control_flow *analysis)
{
    delete analysis;
}

LLVMBasicBlockRef llvm_immediate_dominator(const llvm_control_flow *analysis, LLVMBasicBlockRef block)
{
    DomTreeNode *parent = analysis->dominators.getNode(unwrap(block))->getIDom();
    return parent ? wrap(parent->getBlock()) : nullptr;
}

LLVMBasicBlockRef llvm_common_dominator(const llvm_control_flow *analysis, LLVMBasicBlockRef first,
                                        LLVMBasicBlockRef second)
{
    return wrap(analysis->dominators.findNearestCommonDominator(unwrap(first), unwrap(second)));
}

bool llvm_dominates_use(const llvm_control_flow *analysis, LLVMValueRef definition, LLVMUseRef use)
{
    return analysis->dominators.dominates(unwrap(definition), *unwrap(use));
}

LLVMBasicBlockRef llvm_loop_header(const llvm_control_flow *analysis, LLVMBasicBlockRef block)
{
    Loop *loop = analysis->loops.getLoopFor(unwrap(block));
    return loop ? wrap(loop->getHeader()) : nullptr;
}
