// The remainders. All are exact.
#include "math/real.h"

// Long division of the significands, as many bits at a time as a word has to spare.
static RARE_PATH real remainder_by_division(real dividend, real divisor)
{
    if (!(dividend < REAL_INFINITY && divisor > 0))
        return REAL_NAN;
    if (dividend < divisor)
        return dividend;
    int exponent = max((int)(bits_of(dividend) >> FRACTION_BITS), 1);
    int last_exponent = max((int)(bits_of(divisor) >> FRACTION_BITS), 1);
    ulong rest = bits_of(dividend) - ((real_bits)(exponent - 1) << FRACTION_BITS);
    ulong modulus = bits_of(divisor) - ((real_bits)(last_exponent - 1) << FRACTION_BITS);
    do {
        int step = min(exponent - last_exponent, 63 - FRACTION_BITS);
        rest = (rest << step) % modulus;
        exponent -= step;
    } while (exponent > last_exponent);
    return (long)rest * (1 / ALL_INTEGERS) * from_biased_exponent(last_exponent);
}

OVERLOAD real fmod(real x, real y)
{
    real dividend = fabs(x), divisor = fabs(y);
    if (!__als_has_fma())
        return copysign(remainder_by_division(dividend, divisor), x);
    // Rounding can make the quotient one too large, but never too small.
    real quotient = trunc(dividend / divisor);
    real rest = fma(-quotient, divisor, dividend);
    rest = choose(rest < 0, rest + divisor, rest);
    if (RARELY(!((quotient < ALL_INTEGERS) & (divisor < REAL_INFINITY))))
        rest = remainder_by_division(dividend, divisor);
    return copysign(rest, x);
}

// Gives the lowest seven bits of the quotient, as OpenCL C asks.
OVERLOAD real remquo(real x, real y, private int *quotient_out)
{
    real divisor = fabs(y);
    real near = fmod(fabs(x), 128 * divisor), rest = fmod(near, divisor);
    int quotient = (int)choose(rest == rest, (near - rest) / divisor + REAL(0.5), 0);
    bool round_up = (rest > divisor - rest) | ((rest == divisor - rest) & (quotient & 1));
    quotient = (quotient + round_up) & 127;
    *quotient_out = (bits_of(x) ^ bits_of(y)) & SIGN_BIT ? -quotient : quotient;
    return flip_sign(choose(round_up, rest - divisor, rest), bits_of(x));
}

OVERLOAD real remainder(real x, real y)
{
    int quotient;
    return remquo(x, y, &quotient);
}
