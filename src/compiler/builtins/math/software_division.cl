// Correctly rounded division and square root, for a device whose own only come close, and only for numbers of
// moderate size. Its result on the significands is an estimate, which the remainder in integers corrects.
#include "math/real.h"

#define LOWEST_PLACE (1 - BIAS - FRACTION_BITS)

// significand * 2^exponent
struct scaled {
    ulong significand;
    int exponent;
};

// The magnitude of a finite x other than zero, with its leading bit where a normal number has it.
static struct scaled unpack(real x)
{
    real_bits bits = bits_of(x) & ~SIGN_BIT;
    int biased = max((int)(bits >> FRACTION_BITS), 1);
    real_bits significand = bits - ((real_bits)(biased - 1) << FRACTION_BITS);
    int shift = clz(significand | 1) - (SIGN_POSITION - FRACTION_BITS);
    return (struct scaled){significand << shift, biased - 1 + LOWEST_PLACE - shift};
}

static real between_one_and_two(struct scaled x)
{
    return from_bits((x.significand & FRACTION_MASK) | bits_of(1));
}

// The true value lies within 1 of `nearby`, on the side that the remainder's sign tells. It has at least two
// bits more than the result keeps.
static real_bits round_off(ulong nearby, long remainder, int exponent)
{
    ulong bits = (nearby - (remainder < 0)) << 1 | (remainder != 0);
    int length = 64 - clz(bits);
    int last_place = max(exponent - 1 + length - (FRACTION_BITS + 1), LOWEST_PLACE);
    int dropped = min(last_place - (exponent - 1), 63);
    ulong kept = (bits + ((ulong)1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
    ulong field = min(last_place - LOWEST_PLACE, 2 * BIAS + 1);
    return min((field << FRACTION_BITS) + kept, (ulong)bits_of(REAL_INFINITY));
}

static long nearest_quotient(long dividend, ulong divisor)
{
    return (int)rint((float)dividend / (float)divisor);
}

OVERLOAD real __als_software_divide(real a, real b)
{
    enum {
        SCALE = FRACTION_BITS + 3
    };
    struct scaled top = unpack(a), bottom = unpack(b);
    ulong quotient =
        (real_bits)(between_one_and_two(top) / between_one_and_two(bottom) * REAL((ulong)1 << SCALE));
    long remainder = (top.significand << SCALE) - quotient * bottom.significand;
    long correction = nearest_quotient(remainder, bottom.significand);
    real_bits size = round_off(quotient + correction, remainder - correction * bottom.significand,
                               top.exponent - bottom.exponent - SCALE);

    const real_bits infinity = bits_of(REAL_INFINITY);
    real_bits a_size = bits_of(a) & ~SIGN_BIT, b_size = bits_of(b) & ~SIGN_BIT;
    bool vanishes = (a_size == 0) | (b_size == infinity), diverges = (a_size == infinity) | (b_size == 0);
    size = vanishes ? 0 : diverges ? infinity : size;
    bool invalid = (a_size > infinity) | (b_size > infinity) | (vanishes & diverges);
    return choose(invalid, REAL_NAN, flip_sign(from_bits(size), bits_of(a) ^ bits_of(b)));
}

OVERLOAD real __als_software_sqrt(real x)
{
    struct scaled square = unpack(x);
    int odd = (square.exponent - FRACTION_BITS) & 1, scale = FRACTION_BITS + 4 + odd;
    real estimate = sqrt(between_one_and_two(square) * choose(odd, 2, 1));
    ulong root = (real_bits)(estimate * REAL((ulong)1 << (FRACTION_BITS + 2)));
    ulong wanted = square.significand << scale;
    root += nearest_quotient(wanted - root * root, 2 * root);
    real result = from_bits(round_off(root, wanted - root * root, (square.exponent - scale) / 2));

    bool is_own_root = ((bits_of(x) & ~SIGN_BIT) == 0) | (bits_of(x) == bits_of(REAL_INFINITY));
    return choose(is_own_root, x, choose(bits_of(x) > bits_of(REAL_INFINITY), REAL_NAN, result));
}
