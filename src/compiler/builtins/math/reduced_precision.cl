// The half_ functions, and the native_ ones that are not beside their accurate relatives.
#include "overloads.h"

#define UNARY(name, value)                                                                                   \
    OVERLOAD float name(float x)                                                                             \
    {                                                                                                        \
        return value;                                                                                        \
    }

#define BINARY(name, value)                                                                                  \
    OVERLOAD float name(float x, float y)                                                                    \
    {                                                                                                        \
        return value;                                                                                        \
    }

// An estimating instruction would save little, and would give different results on different processors.
BINARY(native_divide, x / y)
UNARY(native_recip, 1 / x)
UNARY(native_rsqrt, 1 / __builtin_elementwise_sqrt(x))
UNARY(native_sqrt, __builtin_elementwise_sqrt(x))

UNARY(native_exp10, native_exp2(x * 0x1.a934fp1f))
UNARY(native_log10, native_log2(x) * 0x1.344136p-2f)
BINARY(native_powr, native_exp2(y * native_log2(x)))

// These must be right for special values and, but for half_sin and half_cos, over the whole range.
UNARY(half_cos, native_cos(x))
BINARY(half_divide, x / y)
UNARY(half_exp, half_exp2(x * M_LOG2E_F))
UNARY(half_exp10, half_exp2(x * 0x1.a934fp1f))
UNARY(half_log, half_log2(x) * M_LN2_F)
UNARY(half_log10, half_log2(x) * 0x1.344136p-2f)
BINARY(half_powr, half_exp2(y * native_log2(x)))
UNARY(half_recip, 1 / x)
UNARY(half_rsqrt, 1 / __builtin_elementwise_sqrt(x))
UNARY(half_sin, native_sin(x))
UNARY(half_sqrt, __builtin_elementwise_sqrt(x))
UNARY(half_tan, tan(x))

// As the specification derives it for -cl-unsafe-math-optimizations.
UNARY(__als_relaxed_exp10, exp2(x * 0x1.a934fp1f))
