// LLVM's dominator tree and loop forest.
#pragma once

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

// Valid until the function's edges change.
struct llvm_control_flow;

struct llvm_control_flow *llvm_analyse_control_flow(LLVMValueRef function);
void llvm_dispose_control_flow(struct llvm_control_flow *analysis);

// NULL for the entry block.
LLVMBasicBlockRef llvm_immediate_dominator(const struct llvm_control_flow *analysis, LLVMBasicBlockRef block);
LLVMBasicBlockRef llvm_common_dominator(const struct llvm_control_flow *analysis, LLVMBasicBlockRef first,
                                        LLVMBasicBlockRef second);
bool llvm_dominates_use(const struct llvm_control_flow *analysis, LLVMValueRef definition, LLVMUseRef use);
// The header of the innermost loop around a block, or NULL.
LLVMBasicBlockRef llvm_loop_header(const struct llvm_control_flow *analysis, LLVMBasicBlockRef block);

LLVM_C_EXTERN_C_END
