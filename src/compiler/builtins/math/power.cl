// x^y = e^(y ln x), with the exponent in twice the precision.
#include "math/exponential.h"
#include "math/logarithm.h"

// |x|^y, where `y_tail` counts only if `has_tail`. It is NaN for 0^0, infinity^0 and 1^infinity.
ALWAYS_INLINE real power_of_size(real x, real y, bool has_tail, real y_tail)
{
    real size = fabs(x);
    struct pair logarithm = precise_log(size);
    real head = choose(size == 0, -REAL_INFINITY, choose(size < REAL_INFINITY, logarithm.head, size));
    struct pair product = exact_product(y, head);
    product.tail = mad(y, logarithm.tail, product.tail);
    if (has_tail)
        product.tail = mad(y_tail, head, product.tail);
    return scaled_exp_of_pair(1, product);
}

OVERLOAD real powr(real x, real y)
{
    return choose(x < 0, REAL_NAN, power_of_size(x, y, false, 0));
}

// Here and in pown the last select leaves a single multiplication of the commonest use, a square.
OVERLOAD real pow(real x, real y)
{
    real size = choose((y == 0) | (fabs(x) == 1), 1, power_of_size(x, y, false, 0));
    real if_whole = choose(trunc(y / 2) == y / 2, size, copysign(size, x));
    // The product is NaN for an infinite x, which has fractional powers though it is negative.
    real if_fraction = choose(mad(x, 0, x) < 0, REAL_NAN, size);
    return choose(y == 2, x * x, choose(trunc(y) == y, if_whole, if_fraction));
}

OVERLOAD real pown(real x, int n)
{
    // A float cannot hold every int.
    struct pair y = IS_DOUBLE ? (struct pair){n, 0} : exact_sum(n & ~0xff, n & 0xff);
    real size = choose(n == 0, 1, power_of_size(x, y.head, !IS_DOUBLE, y.tail));
    return choose(n == 2, x * x, choose(n & 1, copysign(size, x), size));
}

OVERLOAD real rootn(real x, int n)
{
    real y = 1 / REAL(n);
    real size = power_of_size(x, y, true, residual(1, y, n) * y);
    return choose(n & 1, copysign(size, x), choose((n == 0) | (x < 0), REAL_NAN, size));
}
