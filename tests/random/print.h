// A test case as OpenCL C.
#pragma once

#include "syntax.h"

#include <stdio.h>

// A comment at the top gives the launch and the arguments. The kernel is named "test".
void print_source(FILE *file, const struct test_case *test);

// Marks the variables that the kernel needs. Its parameters are those of them whose storage says so.
void find_used_variables(const struct test_case *test, bool used[MOST_VARIABLES]);

void print_type(FILE *file, struct type type);
void print_literal(FILE *file, struct type type, struct value value);
void print_expression(FILE *file, const struct expression *expression);
// The same, but a NaN becomes zero if `tidy`.
void print_tidied(FILE *file, const struct expression *expression, bool tidy);
void print_pointer_type(FILE *file, const struct variable *pointer);
