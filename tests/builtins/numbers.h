// OpenCL C's scalar types, whose every value a long double holds exactly, and samples of them.
#pragma once

#include "harness/harness.h"
#include "util/bytes.h"

#include <stdint.h>

struct number_type {
    const char *name;
    size_t size;
    bool is_signed;
    int precision;    // bits in the significand; 0 for an integer
    int max_exponent; // of the largest finite number
};

enum {
    CHAR,
    UCHAR,
    SHORT,
    USHORT,
    INT,
    UINT,
    LONG,
    ULONG,
    HALF,
    FLOAT,
    DOUBLE,
    TYPE_COUNT
};
extern const struct number_type number_types[TYPE_COUNT];

enum rounding {
    TO_NEAREST,
    TO_ZERO,
    UPWARD,
    DOWNWARD
};

bool device_has_type(const struct harness *cl, const struct number_type *type);

long double load_number(const struct number_type *type, const void *array, size_t index);
// The type must hold the value.
void store_number(const struct number_type *type, void *array, size_t index, long double value);

// Integers saturate, and NaN becomes 0.
long double round_to_type(const struct number_type *type, long double value, enum rounding rounding);
long double round_to_integer(long double value, enum rounding rounding);
long double unit_in_last_place(const struct number_type *type, long double value);
// Counts all NaNs as one number, and the zeros as two.
bool is_same_number(long double a, long double b);

// The edges of the type's range and of the functions on it, with both signs.
size_t special_count(const struct number_type *type);
long double special_number(const struct number_type *type, size_t index);
// Random bit patterns, mixed with the kinds of number that those would seldom hit.
long double random_number(const struct number_type *type, uint64_t *seed);
uint64_t random_bits(uint64_t *seed);

// Starts a program in which T is the type in this width, LOAD(p) and STORE(value, p) move the work-item's T,
// and V(name) is `name` with the width after it.
void begin_source(struct als_bytes *source, const struct harness *cl, const struct number_type *type,
                  unsigned width);
// Frees the source, and returns its kernel `test`.
cl_kernel build_test_kernel(struct harness *cl, struct als_bytes *source);

// Whether the program was started with --long.
extern bool long_run;
void read_arguments(int count, char **arguments);
