// The operations that reductions and scans combine values with, and the types that they have.
#pragma once

#include "convert/limits.h"
#include "overloads.h"

#define COMBINE_add(a, b) ((a) + (b))
#define COMBINE_mul(a, b) ((a) * (b))
#define COMBINE_and(a, b) ((a) & (b))
#define COMBINE_or(a, b) ((a) | (b))
#define COMBINE_xor(a, b) ((a) ^ (b))
// As with fmin and fmax, a NaN gives way to a number.
#define COMBINE_min(a, b) ((b) < (a) || (a) != (a) ? (b) : (a))
#define COMBINE_max(a, b) ((b) > (a) || (a) != (a) ? (b) : (a))

// These give M an operation, a type, the type that the work is done in, and the operation's identity.
// Narrow types share the code of wide ones, and integers wrap because they are added without a sign.
// clang-format off
#define ORDERED_INTEGER(M, type, wrapping, ordered)                                                          \
    M(add, type, wrapping, 0) M(min, type, ordered, HIGHEST(type)) M(max, type, ordered, LOWEST(type))
#define ORDERED_FLOATING(M, type, wide)                                                                      \
    M(add, type, wide, 0) M(min, type, wide, INFINITY) M(max, type, wide, -INFINITY)
#define OTHER_INTEGER(M, type, wide)                                                                         \
    M(mul, type, wide, 1) M(and, type, wide, -1) M(or, type, wide, 0) M(xor, type, wide, 0)

#define EACH_BASIC_OPERATION(M)                                                                              \
    ORDERED_INTEGER(M, int, uint, int) ORDERED_INTEGER(M, uint, uint, uint)                                  \
    ORDERED_INTEGER(M, long, ulong, long) ORDERED_INTEGER(M, ulong, ulong, ulong)                            \
    ORDERED_FLOATING(M, half, float) ORDERED_FLOATING(M, float, float) ORDERED_FLOATING(M, double, double)
#define EACH_NARROW_OPERATION(M)                                                                             \
    ORDERED_INTEGER(M, char, uint, int) ORDERED_INTEGER(M, uchar, uint, uint)                                \
    ORDERED_INTEGER(M, short, uint, int) ORDERED_INTEGER(M, ushort, uint, uint)
#define EACH_OTHER_OPERATION(M)                                                                              \
    OTHER_INTEGER(M, char, uint) OTHER_INTEGER(M, uchar, uint) OTHER_INTEGER(M, short, uint)                 \
    OTHER_INTEGER(M, ushort, uint) OTHER_INTEGER(M, int, uint) OTHER_INTEGER(M, uint, uint)                  \
    OTHER_INTEGER(M, long, ulong) OTHER_INTEGER(M, ulong, ulong)                                             \
    M(mul, half, float, 1) M(mul, float, float, 1) M(mul, double, double, 1)

// These give M each operation with each type that its work is done in.
#define EACH_BASIC_CORE(M)                                                                                   \
    M(add, uint) M(add, ulong) M(add, float) M(add, double)                                                  \
    M(min, int) M(min, uint) M(min, long) M(min, ulong) M(min, float) M(min, double)                         \
    M(max, int) M(max, uint) M(max, long) M(max, ulong) M(max, float) M(max, double)
#define EACH_OTHER_CORE(M)                                                                                   \
    M(mul, uint) M(mul, ulong) M(mul, float) M(mul, double)                                                  \
    M(and, uint) M(and, ulong) M(or, uint) M(or, ulong) M(xor, uint) M(xor, ulong)
// clang-format on
