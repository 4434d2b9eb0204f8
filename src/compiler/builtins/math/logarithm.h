// ln x = exponent * ln 2 + ln(1 + fraction), with 1 + fraction between the roots of 1/2 and of 2.
#pragma once

#include "math/real.h"

struct log_parts {
    real exponent, fraction;
};

// x * 2^-shift, for a positive normal x.
static inline struct log_parts split_normal(real x, real shift)
{
    const real_bits root = bits_of(M_SQRT1_2);
    real_bits moved = bits_of(x) + (bits_of(1) - root);
#if IS_DOUBLE
    real biased = from_bits(moved >> FRACTION_BITS | bits_of(ALL_INTEGERS));
    real exponent = biased - (ALL_INTEGERS + BIAS + shift);
#else
    real exponent = (int)(moved >> FRACTION_BITS) - (BIAS + shift);
#endif
    return (struct log_parts){exponent, from_bits((moved & FRACTION_MASK) + root) - 1};
}

// The parts are finite whatever x is.
static inline struct log_parts split_for_log(real x)
{
    bool subnormal = x < SMALLEST_NORMAL;
    return split_normal(choose(subnormal, x * ALL_INTEGERS, x), choose(subnormal, FRACTION_BITS, 0));
}

// (2 atanh s - 2 s) / s^3, given s^2. With s = f / (2 + f), which is below 0.172, ln(1 + f) is 2 atanh s.
static inline real atanh_cubic(real square)
{
#if IS_DOUBLE
    return POLYNOMIAL(square, 0x1.5555555555593p-1, 0x1.999999997fa52p-2, 0x1.2492494221f79p-2,
                      0x1.c71c51e0a2091p-3, 0x1.74664785fde7ep-3, 0x1.39a0d5333998ap-3, 0x1.2f0eb759b682cp-3);
#else
    return POLYNOMIAL(square, 0x1.555554p-1f, 0x1.999c26p-2f, 0x1.23d3d6p-2f, 0x1.f13e66p-3f);
#endif
}

// The logarithm is sum.head + sum.tail + 2 atanh s - 2 s.
struct log_series {
    struct pair sum;
    real s;
};

ALWAYS_INLINE struct log_series begin_log_series(struct log_parts parts)
{
    real f = parts.fraction, s = f / (2 + f);
    real inverse = mad(s, REAL(-0.5), REAL(0.5)); // of 2 + f
    real s_tail = residual(mad(s, -2, f), s, f) * inverse;
    real whole = parts.exponent * LN2_HEAD, head = mad(s, 2, whole);
    real tail = mad(s_tail, mad(s * s, 2, 2), mad(s, 2, whole - head));
    return (struct log_series){{head, mad(parts.exponent, LN2_TAIL, tail)}, s};
}

// The tail is up to 1% of the head, and has that share of the usual error.
ALWAYS_INLINE struct pair end_log_series(struct log_series series)
{
    real square = series.s * series.s;
    return (struct pair){series.sum.head, mad(square * series.s, atanh_cubic(square), series.sum.tail)};
}

// The logarithm of a positive finite x, with about 8 bits more than one number holds: as many as a power
// loses.
ALWAYS_INLINE struct pair precise_log(real x)
{
    struct log_series series = begin_log_series(split_for_log(x));
#if IS_DOUBLE
    real s = series.s, tail = series.sum.tail;
    struct pair square = exact_product(s, s);
    struct pair cube = exact_product(square.head, s);
    // (2 atanh s - 2 s - 2/3 s^3) / s^5.
    real quintic =
        POLYNOMIAL(square.head, 0x1.9999999999b33p-2, 0x1.2492492457797p-2, 0x1.c71c722debbfbp-3,
                   0x1.745ce9b437b99p-3, 0x1.3b1ef4cb933bap-3, 0x1.0f7f17cbbe1f9p-3, 0x1.0e4a7ca1709cap-3);
    struct pair factor = exact_sum(0x1.5555555555555p-1, mad(quintic, square.head, 0x1.5555555555555p-55));
    struct pair cubic = exact_product(cube.head, factor.head);
    tail += mad(mad(square.tail, s, cube.tail), factor.head, mad(cube.head, factor.tail, cubic.tail));
    struct pair sum = exact_sum(series.sum.head, cubic.head);
    return (struct pair){sum.head, sum.tail + tail};
#else
    struct pair sum = end_log_series(series);
    return exact_sum(sum.head, sum.tail);
#endif
}
