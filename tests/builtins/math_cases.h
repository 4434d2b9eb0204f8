// The functions of floating-point components, with the error bounds of the OpenCL C specification's
// section 7.4 and, for half, of cl_khr_fp16.
#pragma once

#include "numbers.h"

struct operands {
    long double x, y, z;
    int n;
};

struct math_case {
    // OpenCL C, over x, y and z of type T and the integer n; `t` and `i` can take a second result. REAL
    // converts to T, and TRUTH turns the result of a test into 1 or 0.
    const char *expression;
    // For half, float and double, in units in the last place. 0 asks for the nearest number.
    float bounds[3];
};

// As a bound: the type has no such function.
enum {
    ABSENT = -1
};

extern const struct math_case math_cases[];
extern const size_t math_case_count;

// Returns false where the specification promises nothing for these operands.
bool math_reference(size_t index, const struct number_type *type, const struct operands *operands,
                    long double *result);
