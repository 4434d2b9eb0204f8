// Finds the loops whose end depends on what other work-items do.
#pragma once

#include "compiler/ir/flow.h"

enum loop_polling {
    POLLS_NOTHING,
    POLLS_TO_RETRY, // it only repeats a compare-and-swap with the value last seen, and waits for no one
    POLLS_TO_WAIT,
};

enum loop_polling classify_polling(const struct flow *flow, int header);

// Whether it is an atomic or volatile read of memory that others can write.
bool is_poll(LLVMValueRef instruction);
// Whether it is an instruction of the loop.
bool is_in_loop(const struct flow *flow, int header, LLVMValueRef value);
