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

ALWAYS_INLINE real any_pow(real x, real y)
{
    real size = choose((y == 0) | (fabs(x) == 1), 1, power_of_size(x, y, false, 0));
    real if_whole = choose(trunc(y / 2) == y / 2, size, copysign(size, x));
    // The product is NaN for an infinite x, which has fractional powers though it is negative.
    real if_fraction = choose(mad(x, 0, x) < 0, REAL_NAN, size);
    return choose(trunc(y) == y, if_whole, if_fraction);
}

// In pow and pown the last select makes squares exact, and leaves one multiplication if y becomes a constant 2.
#if IS_DOUBLE
// One function serves pow and powr, which differ only for operands that come here.
static RARE_PATH real unusual_power(real x, real y, bool takes_negative)
{
    real power = any_pow(x, y);
    bool undefined = (x < 0) | (x != x) | (y != y) | ((y == 0) & ((x == 0) | (x == REAL_INFINITY))) |
                     ((x == 1) & (fabs(y) == REAL_INFINITY));
    return choose(takes_negative, power, choose(undefined, REAL_NAN, fabs(power)));
}

// Where y and the exponent of a positive x are both moderate, a shorter logarithm will do, and the result is a
// normal number. That halves the work.
ALWAYS_INLINE real usual_power(real x, real y, bool takes_negative)
{
    // Any other x than a positive normal one has an exponent beyond 1000 here.
    struct log_parts parts = split_normal(x, 0);
    struct pair logarithm = end_log_series(begin_log_series(parts));
    struct pair product = exact_product(y, logarithm.head);
    product.tail = mad(y, logarithm.tail, product.tail);
    real rounded = mad(product.head + product.tail, M_LOG2E, ROUNDER + BIAS);
    real scale = from_biased_exponent(bits_of(rounded));
    real n = rounded - (ROUNDER + BIAS);
    real power = mad(scale, narrow_expm1(mad(n, -LN2_HEAD, product.head) + mad(n, -LN2_TAIL, product.tail)), scale);
    real reach = mad(y, y, 1);
    if (RARELY(!(mad(parts.exponent * parts.exponent, reach, reach) < 0x1p16))) {
        // Zeros are common in data, and the caller sees to squares.
        power = 0;
        if (RARELY(!(((bits_of(x) == 0) & (y > 0)) | (takes_negative & (y == 2)))))
            power = unusual_power(x, y, takes_negative);
    }
    return power;
}

OVERLOAD real powr(real x, real y)
{
    return usual_power(x, y, false);
}

OVERLOAD real pow(real x, real y)
{
    return choose(y == 2, x * x, usual_power(x, y, true));
}

OVERLOAD real pown(real x, int n)
{
    return flip_sign(pow(fabs(x), (real)n), bits_of(x) & (real_bits)n << SIGN_POSITION);
}
#else
OVERLOAD real powr(real x, real y)
{
    return choose(x < 0, REAL_NAN, power_of_size(x, y, false, 0));
}

OVERLOAD real pow(real x, real y)
{
    return choose(y == 2, x * x, any_pow(x, y));
}

OVERLOAD real pown(real x, int n)
{
    // A float cannot hold every int.
    struct pair y = exact_sum(n & ~0xff, n & 0xff);
    real size = choose(n == 0, 1, power_of_size(x, y.head, true, y.tail));
    return choose(n == 2, x * x, choose(n & 1, copysign(size, x), size));
}

// The forms that the specification derives for -cl-unsafe-math-optimizations. They leave a fractional power of
// a negative number undefined.
OVERLOAD float __als_relaxed_powr(float x, float y)
{
    return exp2(y * native_log2(x));
}

OVERLOAD float __als_relaxed_pow(float x, float y)
{
    uint odd = (uint)(int)choose(fabs(y) < 0x1p24f, y, 0) << SIGN_POSITION;
    return choose(y == 0, 1, flip_sign(__als_relaxed_powr(fabs(x), y), bits_of(x) & odd));
}
#endif

// pow(x, 0.5), which differs from the root at -0 and at minus infinity.
OVERLOAD real __als_power_of_one_half(real x)
{
    return choose(x == -REAL_INFINITY, REAL_INFINITY, sqrt(x) + 0);
}

OVERLOAD real rootn(real x, int n)
{
    real y = 1 / REAL(n);
    real size = power_of_size(x, y, true, residual(1, y, n) * y);
    return choose(n & 1, copysign(size, x), choose((n == 0) | (x < 0), REAL_NAN, size));
}

// With x = 2^(3 q + rest) (1 + f), an estimate of the root of 2^rest (1 + f) takes one step of Halley's method.
OVERLOAD real cbrt(real x)
{
    struct log_parts parts = split_for_log(fabs(x));
    real rounded = mad(parts.exponent, REAL(1) / 3, ROUNDER + BIAS);
    real rest = mad(rounded - (ROUNDER + BIAS), -3, parts.exponent);
    // The parabolas through 2^rest and through its cube root at -1, 0 and 1.
    real cube = (1 + parts.fraction) * POLYNOMIAL(rest, 1, REAL(0.75), REAL(0.25));
    real root = POLYNOMIAL(rest, 1, REAL(0x1.dd68eap-3), REAL(0x1.b74498p-6));
    // The cube root of 1 + f from -0.293 to 0.415.
#if IS_DOUBLE
    root *= POLYNOMIAL(parts.fraction, 1, 0x1.5552aap-2, -0x1.c6a536p-4, 0x1.fe02a4p-5, -0x1.6cca4ap-5,
                       0x1.b78e8p-6);
#else
    root *= POLYNOMIAL(parts.fraction, 1, 0x1.5ac906p-2f, -0x1.bbaa6ap-4f);
#endif
    real lack = residual(cube, root * root, root);
    root = mad(root, lack / mad(lack, -2, 3 * cube), root);
    bool ordinary = (x != 0) & (fabs(x) < REAL_INFINITY);
    return choose(ordinary, copysign(root * from_biased_exponent(bits_of(rounded)), x), x);
}
