// Turns a kernel into a loop that runs each work-item from one stop to the next.
#pragma once

#include "compiler/ir/walk.h"

bool is_group_barrier(LLVMValueRef instruction);

// Afterwards the function has one barrier, which ends each turn of its outermost loop. `pauses` are blocks
// with one successor: a work-item that leaves one starts a new turn of a loop just inside, together with the
// others that have not yet reached a barrier or the end. Takes and leaves the form of normalise_flow.
void resume_in_loop(LLVMValueRef function, block_list pauses);
