// What lets one file serve both precisions: it is compiled with IS_DOUBLE set to 0, and again with 1.
//
// Functions that kernels call often are straight-line code, so that they run in SIMD lanes: selects, no
// tables, and no conversion between double and a 64-bit integer, which AVX2 lacks.
#pragma once

#include "overloads.h"

#pragma clang diagnostic warning "-Wdouble-promotion"

#if IS_DOUBLE
typedef double real;
typedef ulong real_bits;
#define BY_PRECISION(for_float, for_double) (for_double)
#else
typedef float real;
typedef uint real_bits;
#define BY_PRECISION(for_float, for_double) (for_float)
#endif

#define REAL(x) ((real)(x))
#define FRACTION_BITS BY_PRECISION(23, 52)
#define BIAS BY_PRECISION(127, 1023)
#define SIGN_POSITION BY_PRECISION(31, 63)
#define SIGN_BIT ((real_bits)1 << SIGN_POSITION)
#define FRACTION_MASK (((real_bits)1 << FRACTION_BITS) - 1)
#define SMALLEST_NORMAL BY_PRECISION(FLT_MIN, DBL_MIN)
#define REAL_INFINITY REAL(INFINITY)
#define REAL_NAN REAL(NAN)

// From here up every number is an integer.
#define ALL_INTEGERS BY_PRECISION(0x1p23f, 0x1p52)
// Adding this rounds a small number to an integer, and leaves that in the lowest bits of the sum.
#define ROUNDER BY_PRECISION(0x1.8p23f, 0x1.8p52)

// The head has few enough bits that its product with any exponent is exact.
#define LN2_HEAD BY_PRECISION(0x1.62e4p-1f, 0x1.62e42fefa4p-1)
#define LN2_TAIL BY_PRECISION(0x1.7f7d1cp-20f, -0x1.8432a1b0e2634p-43)

// For helpers above the size that is inlined anyway as the library is built.
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define RARELY(condition) __builtin_expect(condition, 0)
#define RARE_PATH __attribute__((noinline, cold))

// Single instructions need not be linked for each kernel.
#define copysign __builtin_elementwise_copysign
#define fabs __builtin_elementwise_abs
#define fma __builtin_elementwise_fma
#define rint __builtin_elementwise_rint
#define sqrt __builtin_elementwise_sqrt
#define trunc __builtin_elementwise_trunc
#define mad multiply_add

// Fused or not as the target likes; every use is accurate enough both ways.
static inline real multiply_add(real a, real b, real c)
{
#pragma clang fp contract(on)
    return a * b + c;
}

static inline real_bits bits_of(real x)
{
    return __builtin_astype(x, real_bits);
}

static inline real from_bits(real_bits bits)
{
    return __builtin_astype(bits, real);
}

// Unlike ?:, this has both values computed first, which leaves no branch.
static inline real choose(bool condition, real if_true, real if_false)
{
    return condition ? if_true : if_false;
}

// These two pass on a NaN in x.
static inline real at_most(real x, real limit)
{
    return x > limit ? limit : x;
}

static inline real at_least(real x, real limit)
{
    return x < limit ? limit : x;
}

// Negates x if the sign bit is set in `sign`.
static inline real flip_sign(real x, real_bits sign)
{
    return from_bits(bits_of(x) ^ (sign & SIGN_BIT));
}

static inline real from_biased_exponent(real_bits exponent)
{
    return from_bits(exponent << FRACTION_BITS);
}

// A long polynomial goes by Estrin's scheme, for its short latency: neighbouring terms are paired, then those
// pairs, and so on. The constant term comes last, since it decides the rounding.
ALWAYS_INLINE real evaluate(real x, private real *terms, int count)
{
    real power = x;
    int stride = 1;
#pragma unroll
    for (int level = 0; level < 4; level++) {
        if (count <= 5 || count - 1 <= 2 * stride)
            continue;
#pragma unroll
        for (int i = 1; i < 32; i += 2 << level) {
            if (i + (1 << level) < count)
                terms[i] = mad(terms[i + (1 << level)], power, terms[i]);
        }
        power *= power;
        stride *= 2;
    }
    int last = 1 + (count - 2) / stride * stride;
    real sum = terms[last];
    for (int i = last - stride; i >= 1; i -= stride)
        sum = mad(sum, power, terms[i]);
    return mad(sum, x, terms[0]);
}

// The coefficients start with the constant term. All were fitted for the least greatest relative error of the
// built-in's result, by Lawson's reweighted least squares on 240 Chebyshev nodes against mpmath at 200 bits;
// each was rounded in turn and the higher ones fitted again. A comment at each use names the function and
// range.
#define POLYNOMIAL(x, ...)                                                                                   \
    ({                                                                                                       \
        real coefficients[] = {__VA_ARGS__};                                                                 \
        evaluate(x, coefficients, sizeof coefficients / sizeof(real));                                       \
    })

// A number of twice the precision, as an unevaluated sum.
struct pair {
    real head, tail;
};

// `large` is zero, or has no smaller an exponent than `small`.
static inline struct pair exact_sum(real large, real small)
{
    real sum = large + small;
    return (struct pair){sum, (large - sum) + small};
}

// Without fma this is Dekker's product, but split by a mask, which cannot overflow.
static inline struct pair exact_product(real a, real b)
{
    real product = a * b;
    if (__als_has_fma())
        return (struct pair){product, fma(a, b, -product)};
    const real_bits mask = ~(real_bits)0 << BY_PRECISION(12, 27);
    real a_head = from_bits(bits_of(a) & mask), a_tail = a - a_head;
    real b_head = from_bits(bits_of(b) & mask), b_tail = b - b_head;
    real error = (a_head * b_head - product) + a_head * b_tail + a_tail * b_head + a_tail * b_tail;
    return (struct pair){product, error};
}

// c - a * b, exactly, where the two nearly cancel.
static inline real residual(real c, real a, real b)
{
    if (__als_has_fma())
        return fma(-a, b, c);
    struct pair product = exact_product(a, b);
    return (c - product.head) - product.tail;
}
