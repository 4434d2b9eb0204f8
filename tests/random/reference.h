// Runs a test case by walking its syntax tree, one work-item at a time from barrier to barrier.
#pragma once

#include "memory_model.h"

struct reference {
    struct memory_model memories[MOST_MEMORIES];
    enum fault fault;
    struct statement *faulty_statement; // NULL in a variable's first value
    struct expression *faulty_access;
    uint64_t steps;
    uint64_t barriers;
};

// Stops at the first undefined behaviour, and returns whether there was none. Marks the expressions that need
// care. Release the reference either way.
bool run_reference(struct test_case *test, struct reference *reference);
void release_reference(struct reference *reference);
