// Functions that must keep clear of overflow and underflow on their way.
#include "math/real.h"

OVERLOAD real ldexp(real x, int n)
{
    // A step down stops a whole significand short of the subnormal range. If it has to round even so,
    // what is left of n takes the result to zero, so nothing is rounded twice.
    const int lowest = 1 - BIAS, step_down = lowest + FRACTION_BITS + 1;
    for (int i = 0; i < 2; i++) {
        int step = n > BIAS ? BIAS : n < lowest ? step_down : 0;
        x *= from_biased_exponent((uint)(step + BIAS));
        n -= step;
    }
    return x * from_biased_exponent((uint)(clamp(n, lowest, BIAS) + BIAS));
}

OVERLOAD real hypot(real x, real y)
{
    const real far = BY_PRECISION(0x1p50f, 0x1p450), step = BY_PRECISION(0x1p90f, 0x1p600);
    real larger = at_least(fabs(x), fabs(y));
    real scale = choose(larger > far, 1 / step, choose(larger < 1 / far, step, 1));
    real unscale = choose(larger > far, step, choose(larger < 1 / far, 1 / step, 1));
    real a = x * scale, b = y * scale;
    bool infinite = (fabs(x) == REAL_INFINITY) | (fabs(y) == REAL_INFINITY);
    return choose(infinite, REAL_INFINITY, sqrt(mad(a, a, b * b)) * unscale);
}
