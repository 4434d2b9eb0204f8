// Functions that libclc gets right but for a special value.
#include "math/real.h"

OVERLOAD real __libclc_asinpi(real x);
OVERLOAD real __libclc_atanpi(real x);
OVERLOAD real __libclc_lgamma_r(real x, private int *sign);

// These two lose the sign of zero.
OVERLOAD real asinpi(real x)
{
    return copysign(__libclc_asinpi(x), x);
}

OVERLOAD real atanpi(real x)
{
    return copysign(__libclc_atanpi(x), x);
}

OVERLOAD real lgamma_r(real x, private int *sign)
{
    return choose(x == -REAL_INFINITY, REAL_INFINITY, __libclc_lgamma_r(x, sign));
}

OVERLOAD real lgamma(real x)
{
    int sign;
    return lgamma_r(x, &sign);
}
