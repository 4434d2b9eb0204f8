// The half of the reference that deals with values and memory.
#pragma once

#include "reference.h"

#include <setjmp.h>

struct work_item {
    size_t local_id[3];
    uint32_t number;
    struct statement *sought;                // while set, statements are skipped up to this one
    struct statement *calls[MOST_FUNCTIONS]; // the statement that each running function was called by
    struct value result;
    struct value variables[MOST_VARIABLES];
};

struct interpreter {
    struct test_case *test;
    struct reference *reference;
    size_t group_id[3];
    uint32_t group_phase, local_phase, global_phase;
    struct work_item *item;
    struct statement *statement;
    jmp_buf on_fault;
};

_Noreturn void raise_fault(struct interpreter *interpreter, enum fault fault, struct expression *access);
struct value evaluate(struct interpreter *interpreter, struct expression *expression);
// For an assignment, a store or an atomic.
void perform(struct interpreter *interpreter, struct statement *statement);
