// Rounding to an integer. lower_operations.c calls for the software versions on targets without it.
#include "math/real.h"

// The addend is the last number below 1/2, so that the sum does not round up to the next integer.
OVERLOAD real round(real x)
{
    return trunc(x + copysign(from_bits(bits_of(0.5) - 1), x));
}

OVERLOAD real fract(real x, private real *whole)
{
    real below = __builtin_elementwise_floor(x);
    real fraction = at_most(x - below, from_bits(bits_of(1) - 1));
    *whole = below;
    return choose((x == 0) | (fabs(x) == REAL_INFINITY), copysign(REAL(0), x), fraction);
}

OVERLOAD real __als_software_rint(real x)
{
    real size = fabs(x);
    return copysign(choose(size < ALL_INTEGERS, (size + ALL_INTEGERS) - ALL_INTEGERS, size), x);
}

OVERLOAD real __als_software_floor(real x)
{
    real nearest = __als_software_rint(x);
    return nearest - choose(nearest > x, 1, 0);
}

OVERLOAD real __als_software_ceil(real x)
{
    return -__als_software_floor(-x);
}

OVERLOAD real __als_software_trunc(real x)
{
    return copysign(__als_software_floor(fabs(x)), x);
}
