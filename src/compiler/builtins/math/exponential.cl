// The exponential and hyperbolic functions.
#include "math/exponential.h"

// e^x * 2^shift, for |x| <= EXP_LIMIT.
static inline real shifted_exp(real x, int shift)
{
    real rounded = mad(x, M_LOG2E, EXPONENT_ROUNDER + shift);
    real r = subtract_ln2_multiple(x, rounded - (EXPONENT_ROUNDER + shift));
    #if IS_DOUBLE
    // As scale_by_rounded, with a shorter wait for the result.
    real_bits first = bits_of(rounded) >> 1;
    real scale = from_biased_exponent(first);
    return mad(scale, narrow_expm1(r), scale) * from_biased_exponent(bits_of(rounded) - first);
#else
    return scale_by_rounded(mad(mad(exp_curvature(r), r, 1), r, 1), rounded);
#endif
}

OVERLOAD real exp(real x)
{
    return shifted_exp(at_least(at_most(x, EXP_LIMIT), -EXP_LIMIT), 0);
}

// x = n + rest, for scale_by_rounded.
struct binary_power {
    real rounded, rest;
};

static inline struct binary_power split_power(real x)
{
    const real limit = 2 * BIAS - 4;
    x = at_least(at_most(x, limit), -limit);
    real rounded = x + EXPONENT_ROUNDER;
    return (struct binary_power){rounded, x - (rounded - EXPONENT_ROUNDER)};
}

OVERLOAD real exp2(real x)
{
    struct binary_power power = split_power(x);
    real r = power.rest;
    // (2^r - 1) / r for |r| <= 1/2.
#if IS_DOUBLE
    real slope = POLYNOMIAL(r, 0x1.62e42fefa39efp-1, 0x1.ebfbdff82c59cp-3, 0x1.c6b08d704a0d4p-5,
                            0x1.3b2ab6fba11f2p-7, 0x1.5d87fe78b3bedp-10, 0x1.4309130c01eb3p-13,
                            0x1.ffcbfbf89ebbap-17, 0x1.62bfcddc68742p-20, 0x1.b5260e0926258p-24,
                            0x1.e611a3bbbfb74p-28, 0x1.e80e35325e2a9p-32);
#else
    real slope = POLYNOMIAL(r, 0x1.62e43p-1f, 0x1.ebfbdcp-3f, 0x1.c6af7ap-5f, 0x1.3b2dd2p-7f, 0x1.5f0948p-10f,
                            0x1.417a9cp-13f);
#endif
    return scale_by_rounded(mad(slope, r, 1), power.rounded);
}

OVERLOAD real exp10(real x)
{
    struct pair power = exact_product(x, M_LN10);
    power.tail = mad(x, BY_PRECISION(-0x1.12aabap-25f, -0x1.f48ad494ea3e9p-53), power.tail);
    return scaled_exp_of_pair(1, power);
}

OVERLOAD real expm1(real x)
{
    // The result overflows at the upper limit, while 2^(n - 1) does not yet.
    real clamped = at_least(at_most(x, BY_PRECISION(88.9f, 709.9)), -40);
    real rounded = mad(clamped, M_LOG2E, ROUNDER + (BIAS - 1));
    real n = rounded - (ROUNDER + (BIAS - 1));
    real r = subtract_ln2_multiple(clamped, n);
    real small = mad(r * r, exp_curvature(r), r);
    real half_scale = from_biased_exponent(bits_of(rounded));
    return copysign(choose(n == 0, small, 2 * mad(half_scale, small, half_scale - REAL(0.5))), x);
}

OVERLOAD real cosh(real x)
{
    real half_exp = shifted_exp(at_most(fabs(x), EXP_LIMIT), -1);
    return half_exp + REAL(0.25) / half_exp;
}

OVERLOAD real sinh(real x)
{
    real size = at_most(fabs(x), EXP_LIMIT), square = size * size;
    real half_exp = shifted_exp(size, -1);
    // (sinh x - x) / x^3 for |x| <= 1.
#if IS_DOUBLE
    real cubic = POLYNOMIAL(square, 0x1.5555555555556p-3, 0x1.111111111102p-7, 0x1.a01a01a036cc3p-13,
                            0x1.71de3a3b5f7adp-19, 0x1.ae646fa66ed02p-26, 0x1.611714ca4d13p-33,
                            0x1.b5beb602fa2b6p-41);
#else
    real cubic = POLYNOMIAL(square, 0x1.55559ap-3f, 0x1.10f6fap-7f, 0x1.ab5438p-13f);
#endif
    return copysign(choose(size < 1, mad(size * square, cubic, size), half_exp - REAL(0.25) / half_exp), x);
}

OVERLOAD real tanh(real x)
{
    real excess = moderate_expm1(2 * at_most(fabs(x), 20));
    return copysign(excess / (excess + 2), x);
}

#if !IS_DOUBLE
OVERLOAD float half_exp2(float x)
{
    struct binary_power power = split_power(x);
    // 2^r for |r| <= 1/2.
    return scale_by_rounded(POLYNOMIAL(power.rest, 1, 0x1.62f5fap-1f, 0x1.f00c4cp-3f, 0x1.c2a216p-5f),
                            power.rounded);
}

// The native functions scale in one step, so they flush subnormal results, and overflow half a binade early.
OVERLOAD float native_exp(float x)
{
    x = at_least(at_most(x, 88.8f), -88);
    float rounded = mad(x, M_LOG2E_F, ROUNDER + BIAS);
    float r = subtract_ln2_multiple(x, rounded - (ROUNDER + BIAS));
    // e^r for |r| <= ln 2 / 2.
    float power = POLYNOMIAL(r, 1, 0x1.fffff6p-1f, 0x1.fffdc2p-2f, 0x1.555a7ap-3f, 0x1.573b96p-5f,
                             0x1.0fa432p-7f);
    return power * from_biased_exponent(bits_of(rounded));
}

OVERLOAD float native_exp2(float x)
{
    x = at_least(at_most(x, 128), -127);
    float rounded = x + (ROUNDER + BIAS);
    float r = x - (rounded - (ROUNDER + BIAS));
    // 2^r for |r| <= 1/2.
    float power = POLYNOMIAL(r, 1, 0x1.62e42ap-1f, 0x1.ebf9cp-3f, 0x1.c6b6c8p-5f, 0x1.3ce942p-7f,
                             0x1.5be37cp-10f);
    return power * from_biased_exponent(bits_of(rounded));
}
#endif
