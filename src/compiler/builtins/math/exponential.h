// e^x = 2^n * e^r, with r = x - n ln 2 no larger than ln 2 / 2.
#pragma once

#include "math/real.h"

// Far enough out that results vanish without passing through the slow subnormal range, yet 2^n is the product
// of two normal numbers.
#define EXP_LIMIT REAL(BY_PRECISION(170, 1400))

// Adding this rounds to n, and leaves the sum of those two numbers' biased exponents in the lowest bits.
#define EXPONENT_ROUNDER (ROUNDER + 2 * BIAS)

// x * 2^n, given n + EXPONENT_ROUNDER.
static inline real scale_by_rounded(real x, real rounded)
{
    real_bits first = bits_of(rounded) >> 1;
    return x * from_biased_exponent(first) * from_biased_exponent(bits_of(rounded) - first);
}

static inline real subtract_ln2_multiple(real x, real n)
{
    return mad(n, -LN2_TAIL, mad(n, -LN2_HEAD, x));
}

// (e^r - 1 - r) / r^2 for |r| <= ln 2 / 2.
static inline real exp_curvature(real r)
{
#if IS_DOUBLE
    return POLYNOMIAL(r, 0x1.0000000000005p-1, 0x1.555555555554ap-3, 0x1.55555555521fep-5,
                      0x1.1111111115d7cp-7, 0x1.6c16c17eed6b7p-10, 0x1.a01a0182ad293p-13,
                      0x1.a019a754dfbbfp-16, 0x1.71de6ebf1e266p-19, 0x1.28a1f329994f8p-22,
                      0x1.ae8dfd16a597p-26);
#else
    return POLYNOMIAL(r, 0x1.fffffep-2f, 0x1.5554b4p-3f, 0x1.5556f2p-5f, 0x1.12256p-7f, 0x1.6b9caap-10f);
#endif
}

// e^r - 1 for |r| <= ln 2 / 2.
static inline real narrow_expm1(real r)
{
    return mad(r * r, exp_curvature(r), r);
}

// e^(x - n ln 2).
ALWAYS_INLINE real reduced_exp_of_pair(struct pair x, real n)
{
    real head = mad(n, -LN2_HEAD, x.head), tail = mad(n, -LN2_TAIL, x.tail);
    real r = head + tail;
    return 1 + (head + mad(r * r, exp_curvature(r), tail));
}

// factor * e^x, with no overflow or underflow on the way if the factor is moderate.
ALWAYS_INLINE real scaled_exp_of_pair(real factor, struct pair x)
{
    real head = at_least(at_most(x.head, EXP_LIMIT), -EXP_LIMIT);
    struct pair clamped = {head, choose(head == x.head, x.tail, 0)};
    real rounded = mad(head, M_LOG2E, EXPONENT_ROUNDER);
    return scale_by_rounded(factor * reduced_exp_of_pair(clamped, rounded - EXPONENT_ROUNDER), rounded);
}

// e^x - 1, where 2^n is a normal number.
static inline real moderate_expm1(real x)
{
    real rounded = mad(x, M_LOG2E, ROUNDER + BIAS);
    real r = subtract_ln2_multiple(x, rounded - (ROUNDER + BIAS));
    real scale = from_biased_exponent(bits_of(rounded));
    return mad(scale, narrow_expm1(r), scale - 1);
}
