// The logarithms, and the inverse hyperbolic functions.
#include "math/logarithm.h"

// ln(1 + f) - f + addend.
static inline real log_excess(real f, real addend)
{
#if IS_DOUBLE
    // 2 s = f - f^2 / 2 + s f^2 / 2, which leaves the rounding of s in the smallest term.
    real s = f / (2 + f), square = s * s, half_square = 0.5 * f * f;
    return mad(s, mad(square, atanh_cubic(square), half_square), addend) - half_square;
#else
    // (ln(1 + f) - f) / f^2 from -0.293 to 0.415.
    return mad(f * f, POLYNOMIAL(f, -0x1.fffffap-2f, 0x1.5556f2p-2f, -0x1.0004aep-2f, 0x1.98d332p-3f,
                                 -0x1.535aaep-3f, 0x1.317eccp-3f, -0x1.2510ecp-3f, 0x1.66032ep-4f), addend);
#endif
}

// Adding this changes nothing, not even the sign of zero, so the compiler drops the addition.
#define NOTHING REAL(-0.0)

// The logarithm of zero, infinity or a negative number, in any base; else the result. Only for an infinite x
// is the difference above the result. One test for both ends of the range would take more instructions.
static inline real unless_special(real x, real result)
{
    result = at_least(x - BY_PRECISION(FLT_MAX, DBL_MAX), result);
    return choose(x > 0, result, choose(x == 0, -REAL_INFINITY, REAL_NAN));
}

// For zero, infinity, NaN or a negative number the exponent is the logarithm, and the fraction is finite.
ALWAYS_INLINE struct log_parts split_any(real x)
{
    const real_bits lowest = bits_of(SMALLEST_NORMAL);
    struct log_parts parts = split_normal(x, 0);
    if (RARELY(bits_of(x) - lowest >= bits_of(REAL_INFINITY) - lowest)) {
        parts = split_normal(x * ALL_INTEGERS, FRACTION_BITS);
        parts.exponent = unless_special(x, parts.exponent);
    }
    return parts;
}

OVERLOAD real log(real x)
{
    struct log_parts parts = split_any(x);
    return mad(parts.exponent, M_LN2, parts.fraction + log_excess(parts.fraction, NOTHING));
}

OVERLOAD real log2(real x)
{
    struct log_parts parts = split_any(x);
    return parts.exponent + mad(parts.fraction, M_LOG2E, log_excess(parts.fraction, NOTHING) * REAL(M_LOG2E));
}

OVERLOAD real log10(real x)
{
    // log10 2 in two parts makes powers of ten come out whole. Both are positive, for an infinite exponent.
    const real head = BY_PRECISION(0x1.344p-2f, 0x1.34413509f7p-2);
    const real tail = BY_PRECISION(0x1.3509f8p-18f, 0x1.3fde623e2566bp-43);
    struct log_parts parts = split_any(x);
    real small = mad(log_excess(parts.fraction, NOTHING), M_LOG10E, parts.exponent * tail);
    return mad(parts.exponent, head, mad(parts.fraction, M_LOG10E, small));
}

OVERLOAD real log1p(real x)
{
    real sum = 1 + x;
    struct log_parts parts = split_normal(sum, 0);
    // What the sum lost, times the slope there.
    real correction = mad(parts.exponent, LN2_TAIL, (x - (sum - 1)) / sum);
    real result = mad(parts.exponent, LN2_HEAD, parts.fraction + log_excess(parts.fraction, correction));
    return unless_special(sum, copysign(result, x));
}

// From here on both inverse functions are ln 2(x + 1), and a little further on x^2 would overflow.
#define FAR_HYPERBOLIC REAL(0x1p60)

OVERLOAD real asinh(real x)
{
    real size = fabs(x), square = size * size;
    bool far = size > FAR_HYPERBOLIC;
    return copysign(log1p(size + choose(far, 0, square / (1 + sqrt(1 + square)))) + choose(far, M_LN2, 0), x);
}

OVERLOAD real acosh(real x)
{
    real excess = x - 1;
    bool far = x > FAR_HYPERBOLIC;
    real result = log1p(excess + choose(far, 0, sqrt(excess * (x + 1)))) + choose(far, M_LN2, 0);
    return choose(x < 1, REAL_NAN, result);
}

OVERLOAD real atanh(real x)
{
    return copysign(log1p(2 * (fabs(x) / (1 - fabs(x)))) / 2, x);
}

#if !IS_DOUBLE
OVERLOAD float native_log(float x)
{
    struct log_parts parts = split_any(x);
    // ln(1 + f) / f from -0.293 to 0.415.
    float slope = POLYNOMIAL(parts.fraction, 1, -0x1.00006cp-1f, 0x1.5558f4p-2f, -0x1.ff6976p-3f,
                             0x1.97b19cp-3f, -0x1.61213cp-3f, 0x1.4b5e2cp-3f, -0x1.9d047ap-4f);
    return mad(parts.fraction, slope, parts.exponent * M_LN2_F);
}

OVERLOAD float native_log2(float x)
{
    struct log_parts parts = split_any(x);
    // log2(1 + f) / f from -0.293 to 0.415.
    float slope = POLYNOMIAL(parts.fraction, 0x1.715476p0f, -0x1.715512p-1f, 0x1.ec75d6p-2f, -0x1.70e7ep-2f,
                             0x1.2616c2p-2f, -0x1.fd756ap-3f, 0x1.de1012p-3f, -0x1.29eddcp-3f);
    return mad(parts.fraction, slope, parts.exponent);
}

OVERLOAD float half_log2(float x)
{
    struct log_parts parts = split_any(x);
    // log2(1 + f) / f from -0.293 to 0.415.
    float slope = POLYNOMIAL(parts.fraction, 0x1.71513cp0f, -0x1.70ec7ep-1f, 0x1.f0fcf4p-2f, -0x1.90471p-2f,
                             0x1.049464p-2f);
    return mad(parts.fraction, slope, parts.exponent);
}
#endif
