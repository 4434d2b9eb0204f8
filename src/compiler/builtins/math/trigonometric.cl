#include "math/real.h"

// The largest argument that subtract_pi_multiple reduces well enough.
#define REDUCTION_LIMIT REAL(IS_DOUBLE && __als_has_fma() ? 0x1p30 : 0x1p20)

// x - n pi, for n a multiple of 1/2, accurate even where nearly all cancels. Without fma, pi comes in parts
// so short that their products with n are exact.
static inline real subtract_pi_multiple(real x, real n)
{
    if (__als_has_fma()) {
        x = fma(n, BY_PRECISION(-0x1.921fb6p1f, -0x1.921fb54442d18p1), x);
        x = fma(n, BY_PRECISION(0x1.777a5cp-24f, -0x1.1a62633145c07p-53), x);
        return fma(n, BY_PRECISION(0x1.ee59dap-49f, 0x1.f1976b7ed8fbcp-109), x);
    }
#if IS_DOUBLE
    return x - n * 0x1.921fb544p1 - n * 0x1.0b4611a6p-33 - n * 0x1.3198a2ep-68 - n * 0x1.b839a252049c1p-103;
#else
    return (double)x - (double)n * 0x1.921fb544p1 - (double)n * 0x1.0b4611a626331p-33;
#endif
}

// The float ranges are 0.07 wider than stated, since the multiple of pi is chosen with a rounded 1 / pi.

// sin r for |r| <= pi / 2. Programs count on its reaching 1 and no more, so the last coefficient is raised
// as far as that takes without fma.
static inline real wide_sine(real r)
{
    real square = r * r;
    // (sin r - r) / r^3.
#if IS_DOUBLE
    real cubic = POLYNOMIAL(square, -0x1.5555555555555p-3, 0x1.11111111110c8p-7, -0x1.a01a01a014d78p-13,
                            0x1.71de3a52a1367p-19, -0x1.ae6454d4d07aap-26, 0x1.6123cd257d8abp-33,
                            -0x1.ae438df19104bp-41, 0x1.8833ceee3623bp-49);
#else
    real cubic = POLYNOMIAL(square, -0x1.555548p-3f, 0x1.110e2ep-7f, -0x1.9f509ap-13f, 0x1.5bffeap-19f);
#endif
    return at_least(at_most(mad(r * square, cubic, r), 1), -1);
}

// sin r for |r| <= pi / 4.
static inline real narrow_sine(real r)
{
    real square = r * r;
    // (sin r - r) / r^3.
#if IS_DOUBLE
    real cubic = POLYNOMIAL(square, -0x1.5555555555549p-3, 0x1.111111110f88dp-7, -0x1.a01a019c1116ep-13,
                            0x1.71de35759cea2p-19, -0x1.ae5e63a019f52p-26, 0x1.5d9207d585a55p-33);
#else
    real cubic = POLYNOMIAL(square, -0x1.55553cp-3f, 0x1.1103aap-7f, -0x1.981998p-13f);
#endif
    return mad(r * square, cubic, r);
}

// cos r for |r| <= pi / 4.
static inline real narrow_cosine(real r)
{
    real square = r * r;
    // (cos r - 1) / r^2.
#if IS_DOUBLE
    real quadratic = POLYNOMIAL(square, -0x1p-1, 0x1.555555555554bp-5, -0x1.6c16c16c15p-10,
                                0x1.a01a019c8baccp-16, -0x1.27e4f7ee4a83cp-22, 0x1.1ee9d92acfb08p-29,
                                -0x1.8fa4f91d0f6b4p-37);
#else
    real quadratic = POLYNOMIAL(square, -0x1p-1f, 0x1.555542p-5f, -0x1.6c07aap-10f, 0x1.98b7f8p-16f);
#endif
    return mad(square, quadratic, 1);
}

// The angle quarters * pi / 2 + rest. Only the lowest two bits of `quarters` count.
struct angle {
    real_bits quarters;
    real rest;
};

static inline struct angle reduce(real x)
{
    real rounded = mad(x, M_2_PI, ROUNDER);
    return (struct angle){bits_of(rounded), subtract_pi_multiple(x, (rounded - ROUNDER) / 2)};
}

enum ratio { SINE, COSINE, TANGENT };

ALWAYS_INLINE real ratio_of(struct angle angle, enum ratio ratio)
{
    real sine = narrow_sine(angle.rest), cosine = narrow_cosine(angle.rest);
    bool odd = angle.quarters & 1;
    real along = choose(odd, sine, cosine), across = choose(odd, cosine, sine);
    if (ratio == SINE)
        return flip_sign(across, angle.quarters << (SIGN_POSITION - 1));
    if (ratio == COSINE)
        return flip_sign(along, (angle.quarters + 1) << (SIGN_POSITION - 1));
    return flip_sign(across / along, angle.quarters << SIGN_POSITION);
}

// The bits of 2 / pi. The first word is the integer part.
static constant ulong two_over_pi[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0,
#if IS_DOUBLE
    0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
    0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
#endif
};

// The upper word of a two-word number shifted left by less than 64.
static inline ulong shift_into(ulong high, ulong low, uint shift)
{
    return high << shift | low >> 1 >> (63 - shift);
}

static inline ulong two_over_pi_from(uint position)
{
    return shift_into(two_over_pi[position / 64], two_over_pi[position / 64 + 1], position % 64);
}

// Payne and Hanek's reduction of a positive x: multiply it by only those bits of 2 / pi that give neither
// whole turns nor negligible parts.
static RARE_PATH real ratio_of_large(real x, enum ratio ratio)
{
    ulong significand = (bits_of(x) & FRACTION_MASK) + FRACTION_MASK + 1;
    uint position = (uint)(bits_of(x) >> FRACTION_BITS) + 62 - BIAS - FRACTION_BITS;
    ulong first = two_over_pi_from(position), second = two_over_pi_from(position + 64);
    ulong carried = mul_hi(significand, two_over_pi_from(position + 128));
    ulong low = significand * second + carried;
    ulong high = significand * first + mul_hi(significand, second) + (low < carried);

    // The top two bits count quarter turns. Round them, and the rest is a signed fraction of one.
    uint quarters = (high + (1ul << 61)) >> 62;
    ulong sign = (long)(high << 2) >> 63;
    high = shift_into(high, low, 2) ^ sign;
    low = low << 2 ^ sign;
    // No number comes nearer than 2^-62 to a multiple of pi / 2, so the upper word is not zero.
    uint zeros = clz(high);
    const ulong quarter_pi = 0xc90fdaa22168c234;
    real rest = mul_hi(shift_into(high, low, zeros), quarter_pi) * from_biased_exponent(BIAS - 63 - zeros);
    real result = ratio_of((struct angle){quarters, flip_sign(rest, sign)}, ratio);
    return choose(x < REAL_INFINITY, result, REAL_NAN);
}

static inline real unless_large(real size, enum ratio ratio, real result)
{
    if (RARELY(size > REDUCTION_LIMIT))
        result = ratio_of_large(size, ratio);
    return result;
}

// Reducing by pi rather than its half leaves one polynomial to evaluate.
static inline real moderate_sine(real size)
{
    real rounded = mad(size, M_1_PI, ROUNDER);
    real rest = subtract_pi_multiple(size, rounded - ROUNDER);
    return flip_sign(wide_sine(rest), bits_of(rounded) << SIGN_POSITION);
}

static inline real moderate_cosine(real size)
{
    real rounded = mad(size, M_1_PI, 0.5) + ROUNDER;
    real rest = subtract_pi_multiple(size, (rounded - ROUNDER) - REAL(0.5));
    return flip_sign(wide_sine(rest), bits_of(rounded) << SIGN_POSITION);
}

OVERLOAD real sin(real x)
{
    return flip_sign(unless_large(fabs(x), SINE, moderate_sine(fabs(x))), bits_of(x));
}

OVERLOAD real cos(real x)
{
    return unless_large(fabs(x), COSINE, moderate_cosine(fabs(x)));
}

OVERLOAD real tan(real x)
{
    return flip_sign(unless_large(fabs(x), TANGENT, ratio_of(reduce(fabs(x)), TANGENT)), bits_of(x));
}

OVERLOAD real sincos(real x, private real *cosine_out)
{
    real size = fabs(x);
    struct angle angle = reduce(size);
    real sine = ratio_of(angle, SINE), cosine = ratio_of(angle, COSINE);
    if (RARELY(size > REDUCTION_LIMIT)) {
        sine = ratio_of_large(size, SINE);
        cosine = ratio_of_large(size, COSINE);
    }
    *cosine_out = cosine;
    return flip_sign(sine, bits_of(x));
}

// The angle pi * |x|, which needs no care to reduce.
static inline struct angle reduce_half_turns(real x)
{
    real within_turn = fabs(x) - 2 * trunc(fabs(x) / 2);
    real rounded = 2 * within_turn + ROUNDER;
    return (struct angle){bits_of(rounded), (within_turn - (rounded - ROUNDER) / 2) * REAL(M_PI)};
}

// x = whole + rest, with |rest| <= 1/2. The sign bit of `parity` is set if `whole` is odd.
struct half_turns {
    real_bits parity;
    real rest;
};

static inline struct half_turns split_half_turns(real x)
{
    // Beyond ALL_INTEGERS the lowest bit is worth 1 only up to twice as much, and all the rest are even.
    real size = fabs(x), shift = choose(size < ALL_INTEGERS, ALL_INTEGERS, 0), rounded = size + shift;
    return (struct half_turns){bits_of(at_most(rounded, 2 * ALL_INTEGERS)) << SIGN_POSITION,
                               size - (rounded - shift)};
}

// Adding 0 makes the zeros positive, as section 7.5.1 of the OpenCL C specification has them.
OVERLOAD real sinpi(real x)
{
    struct half_turns turns = split_half_turns(x);
    return flip_sign(flip_sign(wide_sine(turns.rest * REAL(M_PI)), turns.parity) + 0, bits_of(x));
}

OVERLOAD real cospi(real x)
{
    struct half_turns turns = split_half_turns(x);
    return flip_sign(wide_sine((REAL(0.5) - fabs(turns.rest)) * REAL(M_PI)), turns.parity) + 0;
}

OVERLOAD real tanpi(real x)
{
    struct angle angle = reduce_half_turns(x);
    return flip_sign((ratio_of(angle, SINE) + 0) / (ratio_of(angle, COSINE) + 0), bits_of(x));
}

#if !IS_DOUBLE
// The native functions lack only the path for large arguments.
OVERLOAD float native_sin(float x)
{
    return flip_sign(moderate_sine(fabs(x)), bits_of(x));
}

OVERLOAD float native_cos(float x)
{
    return moderate_cosine(fabs(x));
}

OVERLOAD float native_tan(float x)
{
    return flip_sign(ratio_of(reduce(fabs(x)), TANGENT), bits_of(x));
}
#endif
