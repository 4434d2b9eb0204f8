// Mends SSA form after a pass has changed the control flow.
#pragma once

#include <llvm-c/Types.h>

// Sends a value through a new stack slot to all its uses outside its own block, and returns the slot. What is
// stored there elsewhere then reaches those uses too.
LLVMValueRef route_through_variable(LLVMBuilderRef builder, LLVMValueRef instruction);

// Gives each use that its definition does not dominate a phi, which is poison on the paths that miss the
// definition. No such path may take a back edge between the two. Promotes all stack slots that it can.
void repair_dominance(LLVMValueRef function);

// As mem2reg, whose time for each variable grows with the whole function. Here it grows with the blocks
// between the variable's stores and its loads.
void promote_variables(LLVMValueRef function);
