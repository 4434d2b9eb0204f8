// x^y = e^(y ln x), with the exponent in twice the precision.
#include "math/exponential.h"
#include "math/logarithm.h"

// y ln x, for an x that is not negative. It is NaN for 0^0, infinity^0 and 1^infinity.
ALWAYS_INLINE struct pair log_of_power(real x, real y, real y_tail)
{
    struct pair logarithm = precise_log(x);
    real head = choose(x == 0, -REAL_INFINITY, choose(x < REAL_INFINITY, logarithm.head, x));
    struct pair product = exact_product(y, head);
    product.tail = mad(y, logarithm.tail, product.tail);
    if (!__builtin_constant_p(y_tail))
        product.tail = mad(y_tail, head, product.tail);
    return product;
}

OVERLOAD real powr(real x, real y)
{
    return choose(x < 0, REAL_NAN, scaled_exp_of_pair(1, log_of_power(fabs(x), y, 0)));
}

OVERLOAD real pow(real x, real y)
{
    real size = scaled_exp_of_pair(1, log_of_power(fabs(x), y, 0));
    size = choose((y == 0) | (fabs(x) == 1), 1, size);
    bool whole = trunc(y) == y, even = trunc(y / 2) == y / 2;
    real result = choose(whole & !even, copysign(size, x), size);
    return choose(!whole & (x < 0) & (x > -REAL_INFINITY), REAL_NAN, result);
}

OVERLOAD real pown(real x, int n)
{
    // A float cannot hold every int.
    struct pair y = IS_DOUBLE ? (struct pair){n, 0} : exact_sum(n & ~0xff, n & 0xff);
    real size = scaled_exp_of_pair(1, log_of_power(fabs(x), y.head, y.tail));
    return choose(n == 0, 1, choose(n & 1, copysign(size, x), size));
}

OVERLOAD real rootn(real x, int n)
{
    real y = 1 / REAL(n);
    real size = scaled_exp_of_pair(1, log_of_power(fabs(x), y, residual(1, y, n) * y));
    return choose(n & 1, copysign(size, x), choose((n == 0) | (x < 0), REAL_NAN, size));
}
