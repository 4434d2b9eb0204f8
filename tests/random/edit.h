// The ways to make a test case smaller: drop a statement, put a construct's body in its place, or replace an
// expression by a part of it or by a constant. They are numbered in a fixed order, so a list of numbers can
// be replayed.
#pragma once

#include "syntax.h"

struct edit {
    struct statement *statement, statement_before;
    struct expression *expression, expression_before;
};

// Returns false if there are not so many.
bool apply_edit(struct test_case *test, unsigned number, struct edit *edit);
void undo_edit(const struct edit *edit);
