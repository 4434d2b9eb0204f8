#include "math_cases.h"

#include <math.h>

#define PI 3.14159265358979323846264338327950288L

// X(expression, reference, domain, half's bound, float's, double's)
// clang-format off
#define LIKE_C(X, name, ...) X(#name "(x)", name##l(x), true, __VA_ARGS__)
#define EXACT(X, expression, reference) X(expression, reference, true, 0, 0, 0)
#define TEST(X, expression, reference) EXACT(X, "TRUTH(" expression ")", (reference) != 0)
#define HALF_FUNCTION(X, expression, reference, domain) X("half_" expression, reference, domain, ABSENT, 8192, ABSENT)
// The specification leaves these open. 8 units are within one part in a million.
#define NATIVE(X, expression, reference, domain) X("native_" expression, reference, domain, ABSENT, 8, ABSENT)

#define CASES(X)                                                                                             \
    LIKE_C(X, acos, 2, 4, 4)                                                                                 \
    LIKE_C(X, acosh, 2, 4, 4)                                                                                \
    X("acospi(x)", acosl(x) / PI, true, 2, 5, 5)                                                             \
    LIKE_C(X, asin, 2, 4, 4)                                                                                 \
    LIKE_C(X, asinh, 2, 4, 4)                                                                                \
    X("asinpi(x)", asinl(x) / PI, true, 2, 5, 5)                                                             \
    LIKE_C(X, atan, 2, 5, 5)                                                                                 \
    X("atan2(x, y)", atan2l(x, y), true, 2, 6, 6)                                                            \
    X("atan2pi(x, y)", atan2l(x, y) / PI, true, 2, 6, 6)                                                     \
    LIKE_C(X, atanh, 2, 5, 5)                                                                                \
    X("atanpi(x)", atanl(x) / PI, true, 2, 5, 5)                                                             \
    LIKE_C(X, cbrt, 2, 2, 2)                                                                                 \
    LIKE_C(X, ceil, 0, 0, 0)                                                                                 \
    EXACT(X, "copysign(x, y)", copysignl(x, y))                                                              \
    LIKE_C(X, cos, 2, 4, 4)                                                                                  \
    LIKE_C(X, cosh, 2, 4, 4)                                                                                 \
    X("cospi(x)", cos_pi(x), true, 2, 4, 4)                                                                  \
    LIKE_C(X, erf, 4, 16, 16)                                                                                \
    LIKE_C(X, erfc, 4, 16, 16)                                                                               \
    LIKE_C(X, exp, 2, 3, 3)                                                                                  \
    LIKE_C(X, exp10, 2, 3, 3)                                                                                \
    LIKE_C(X, exp2, 2, 3, 3)                                                                                 \
    LIKE_C(X, expm1, 2, 3, 3)                                                                                \
    LIKE_C(X, fabs, 0, 0, 0)                                                                                 \
    EXACT(X, "fdim(x, y)", is_double ? fdim((double)x, (double)y) : fdiml(x, y))                             \
    LIKE_C(X, floor, 0, 0, 0)                                                                                \
    EXACT(X, "fma(x, y, z)", fused(type, x, y, z))                                                           \
    EXACT(X, "fma(x, y, -(x * y))", fused(type, x, y, -rounded_product(type, x, y)))                         \
    X("fmax(x, y)", fmaxl(x, y), x != y, 0, 0, 0)                                                            \
    X("fmin(x, y)", fminl(x, y), x != y, 0, 0, 0)                                                            \
    EXACT(X, "fmod(x, y)", fmodl(x, y))                                                                      \
    EXACT(X, "fract(x, &t)", fraction(type, x))                                                              \
    EXACT(X, "(fract(x, &t), t)", floorl(x))                                                                 \
    EXACT(X, "frexp(x, &i)", frexpl(x, &i))                                                                  \
    EXACT(X, "(frexp(x, &i), REAL(i))", isfinite(x) ? (frexpl(x, &i), i) : 0)                                \
    X("hypot(x, y)", hypotl(x, y), true, 2, 4, 4)                                                            \
    EXACT(X, "REAL(clamp(ilogb(x), -2000, 2000))", isnan(x) ? 2000 : fminl(fmaxl(logbl(x), -2000), 2000))    \
    EXACT(X, "ldexp(x, n)", ldexpl(x, n))                                                                    \
    /* No bound is specified; ours holds away from the zeros at negative x. */                               \
    X("lgamma(x)", lgammal_r(x, &i), !(x < 0 && x > -20), 2, 16, 16)                                         \
    X("(lgamma_r(x, &i), REAL(i))", (lgammal_r(x, &i), i), x > 0 || (x < 0 && x != rintl(x)), 0, 0, 0)       \
    LIKE_C(X, log, 2, 3, 3)                                                                                  \
    LIKE_C(X, log10, 2, 3, 3)                                                                                \
    LIKE_C(X, log1p, 2, 2, 2)                                                                                \
    LIKE_C(X, log2, 2, 3, 3)                                                                                 \
    LIKE_C(X, logb, 0, 0, 0)                                                                                 \
    X("mad(x, y, z)", x * y + z, x * y > 0x1p-10 && x * y < 1000 && z > 0, 2, 2, 2)                          \
    X("maxmag(x, y)", fabsl(x) > fabsl(y) ? x : fabsl(y) > fabsl(x) ? y : fmaxl(x, y), x != y, 0, 0, 0)      \
    X("minmag(x, y)", fabsl(x) < fabsl(y) ? x : fabsl(y) < fabsl(x) ? y : fminl(x, y), x != y, 0, 0, 0)      \
    EXACT(X, "modf(x, &t)", modfl(x, &t))                                                                    \
    EXACT(X, "(modf(x, &t), t)", truncl(x))                                                                  \
    EXACT(X, "nan(BITS(x))", NAN)                                                                            \
    EXACT(X, "nextafter(x, y)", next_after(type, x, y))                                                      \
    X("pow(x, y)", isinf(x) ? pow(x, y) : powl(x, y), true, 4, 16, 16)                                       \
    /* Constant exponents have forms of their own. */                                                        \
    X("pow(x, (T)7)", powl(x, 7), true, 4, 16, 16)                                                           \
    X("pow(x, (T)0.5f)", isinf(x) ? INFINITY : sqrtl(x) + 0, true, 4, 16, 16)                                \
    X("pown(x, (V(int))-3)", powl(x, -3), true, 4, 16, 16)                                                   \
    X("pown(x, n)", powl(x, n), true, 4, 16, 16)                                                             \
    X("powr(x, y)", positive_power(x, y), true, 4, 16, 16)                                                   \
    EXACT(X, "remainder(x, y)", remainderl(x, y))                                                            \
    EXACT(X, "remquo(x, y, &i)", remainderl(x, y))                                                           \
    X("(remquo(x, y, &i), REAL(i))", low_quotient(x, y), !isnan(remainderl(x, y)), 0, 0, 0)                  \
    LIKE_C(X, rint, 0, 0, 0)                                                                                 \
    X("rootn(x, n)", root(x, n), true, 4, 16, 16)                                                            \
    LIKE_C(X, round, 0, 0, 0)                                                                                \
    X("rsqrt(x)", 1 / sqrtl(x), true, 1, 2, 2)                                                               \
    LIKE_C(X, sin, 2, 4, 4)                                                                                  \
    X("sincos(x, &t)", sinl(x), true, 2, 4, 4)                                                               \
    X("(sincos(x, &t), t)", cosl(x), true, 2, 4, 4)                                                          \
    LIKE_C(X, sinh, 2, 4, 4)                                                                                 \
    X("sinpi(x)", sin_pi(x), true, 2, 4, 4)                                                                  \
    EXACT(X, "sqrt(x)", is_double ? sqrt((double)x) : sqrtl(x))                                              \
    LIKE_C(X, tan, 2, 5, 5)                                                                                  \
    LIKE_C(X, tanh, 2, 5, 5)                                                                                 \
    X("tanpi(x)", sin_pi(x) / cos_pi(x), true, 2, 6, 6)                                                      \
    LIKE_C(X, tgamma, 4, 16, 16)                                                                             \
    LIKE_C(X, trunc, 0, 0, 0)                                                                                \
    EXACT(X, "x / y", is_double ? (double)x / (double)y : x / y)                                             \
    HALF_FUNCTION(X, "cos(x)", cosl(x), !(fabsl(x) > 0x1p16))                                                \
    HALF_FUNCTION(X, "divide(x, y)", x / y, true)                                                            \
    HALF_FUNCTION(X, "exp(x)", expl(x), true)                                                                \
    HALF_FUNCTION(X, "exp10(x)", exp10l(x), true)                                                            \
    HALF_FUNCTION(X, "exp2(x)", exp2l(x), true)                                                              \
    HALF_FUNCTION(X, "log(x)", logl(x), true)                                                                \
    HALF_FUNCTION(X, "log10(x)", log10l(x), true)                                                            \
    HALF_FUNCTION(X, "log2(x)", log2l(x), true)                                                              \
    HALF_FUNCTION(X, "powr(x, y)", positive_power(x, y), true)                                               \
    HALF_FUNCTION(X, "recip(x)", 1 / x, true)                                                                \
    HALF_FUNCTION(X, "rsqrt(x)", 1 / sqrtl(x), true)                                                         \
    HALF_FUNCTION(X, "sin(x)", sinl(x), !(fabsl(x) > 0x1p16))                                                \
    HALF_FUNCTION(X, "sqrt(x)", sqrtl(x), true)                                                              \
    HALF_FUNCTION(X, "tan(x)", tanl(x), true)                                                                \
    NATIVE(X, "cos(x)", cosl(x), fabsl(x) < 0x1p20)                                                          \
    NATIVE(X, "divide(x, y)", x / y, true)                                                                   \
    NATIVE(X, "exp(x)", expl(x), !(x < -87 && x > -105) && !(x > 88 && x < 89))                              \
    NATIVE(X, "exp10(x)", exp10l(x), fabsl(x) < 1)                                                           \
    NATIVE(X, "exp2(x)", exp2l(x), !(x < -126 && x > -151) && !(x > 127 && x < 128))                         \
    NATIVE(X, "log(x)", logl(x), true)                                                                       \
    NATIVE(X, "log10(x)", log10l(x), true)                                                                   \
    NATIVE(X, "log2(x)", log2l(x), true)                                                                     \
    NATIVE(X, "powr(x, y)", powl(x, y), x > 0x1p-126 && fabsl(y * log2l(x)) < 1)                             \
    NATIVE(X, "recip(x)", 1 / x, true)                                                                       \
    NATIVE(X, "rsqrt(x)", 1 / sqrtl(x), true)                                                                \
    NATIVE(X, "sin(x)", sinl(x), fabsl(x) < 0x1p20)                                                          \
    NATIVE(X, "sqrt(x)", sqrtl(x), true)                                                                     \
    NATIVE(X, "tan(x)", tanl(x), fabsl(x) < 0x1p20)                                                          \
    X("clamp(x, y, z)", fminl(fmaxl(x, y), z), !(y > z) && x != y && x != z && y != z, 0, 0, 0)              \
    X("degrees(x)", x * 180 / PI, true, 2, 2, 2)                                                             \
    X("max(x, y)", x < y ? y : x, isfinite(x) && isfinite(y), 0, 0, 0)                                       \
    X("min(x, y)", y < x ? y : x, isfinite(x) && isfinite(y), 0, 0, 0)                                       \
    X("mix(x, y, z)", x + (y - x) * z, x > 0 && y > x && isfinite(y) && z >= 0 && z <= 1, 4, 4, 4)           \
    X("radians(x)", x * PI / 180, true, 2, 2, 2)                                                             \
    X("sign(x)", x == 0 ? x : copysignl(1, x), !isnan(x), 0, 0, 0)                                           \
    EXACT(X, "fabs(sign(x))", x < 0 || x > 0)                                                                \
    X("smoothstep(x, y, z)", smooth((z - x) / (y - x)), x > 0 && y > x && isfinite(y) && z >= x, 8, 8, 8)    \
    EXACT(X, "step(x, y)", !(y < x))                                                                         \
    TEST(X, "isequal(x, y)", x == y)                                                                         \
    TEST(X, "isfinite(x)", isfinite(x))                                                                      \
    TEST(X, "isgreater(x, y)", x > y)                                                                        \
    TEST(X, "isgreaterequal(x, y)", x >= y)                                                                  \
    TEST(X, "isinf(x)", isinf(x))                                                                            \
    TEST(X, "isless(x, y)", x < y)                                                                           \
    TEST(X, "islessequal(x, y)", x <= y)                                                                     \
    TEST(X, "islessgreater(x, y)", x < y || x > y)                                                           \
    TEST(X, "isnan(x)", isnan(x))                                                                            \
    TEST(X, "isnormal(x)", isfinite(x) && fabsl(x) >= ldexpl(1, 1 - type->max_exponent))                     \
    TEST(X, "isnotequal(x, y)", x != y)                                                                      \
    TEST(X, "isordered(x, y)", !isunordered(x, y))                                                           \
    TEST(X, "isunordered(x, y)", isunordered(x, y))                                                          \
    TEST(X, "signbit(x)", signbit(x))                                                                        \
    EXACT(X, "select(x, y, MASK(isless(x, z)))", x < z ? y : x)                                              \
    EXACT(X, "bitselect(x, y, (T)(-0.0f))", copysignl(x, y))
// clang-format on

static long double sin_pi(long double x)
{
    long double rest = x - rintl(x);
    if (rest == 0)
        return copysignl(0, x);
    return sinl(PI * rest) * (fmodl(rintl(x), 2) == 0 ? 1 : -1);
}

static long double cos_pi(long double x)
{
    return sin_pi(0.5 - fabsl(remainderl(x, 2)));
}

static long double fused(const struct number_type *type, long double x, long double y, long double z)
{
    if (type == &number_types[DOUBLE])
        return fma((double)x, (double)y, (double)z);
    return type == &number_types[FLOAT] ? fmaf((float)x, (float)y, (float)z) : x * y + z;
}

static long double rounded_product(const struct number_type *type, long double x, long double y)
{
    return round_to_type(type, fused(type, x, y, -0.0), TO_NEAREST);
}

static long double next_after(const struct number_type *type, long double x, long double y)
{
    if (isnan(x) || isnan(y) || x == y)
        return isnan(x) ? x : y;
    return round_to_type(type, x == 0 ? copysignl(0x1p-2000L, y) : nextafterl(x, y),
                         y > x ? UPWARD : DOWNWARD);
}

static long double fraction(const struct number_type *type, long double x)
{
    if (isinf(x) || x == 0)
        return copysignl(0, x);
    long double rest = type == &number_types[DOUBLE] ? (double)x - floor((double)x) : x - floorl(x);
    return round_to_type(type, rest, TO_NEAREST) == 1 ? next_after(type, 1, 0) : rest;
}

static long double positive_power(long double x, long double y)
{
    return isnan(y * logl(x)) ? NAN : powl(fabsl(x), y);
}

static long double root(long double x, int n)
{
    if (n == 0 || (n % 2 == 0 && x < 0))
        return NAN;
    return copysignl(powl(fabsl(x), 1.0L / n), n % 2 ? x : 1);
}

// C's remquo gives only three bits.
static int low_quotient(long double x, long double y)
{
    long double near = fmodl(x, 128 * y);
    return (int)rintl((near - remainderl(near, y)) / y) % 128;
}

static long double smooth(long double t)
{
    return t > 1 ? 1 : t * t * (3 - 2 * t);
}

#define ENTRY(expression, reference, domain, ...) {expression, {__VA_ARGS__}},
const struct math_case math_cases[] = {CASES(ENTRY)};
const size_t math_case_count = sizeof math_cases / sizeof *math_cases;

bool math_reference(size_t index, const struct number_type *type, const struct operands *operands,
                    long double *result)
{
    long double x = operands->x, y = operands->y, z = operands->z, t;
    int n = operands->n, i;
    bool is_double = type == &number_types[DOUBLE];
    enum {
        FIRST = __COUNTER__ + 1
    };
#define CASE(expression, reference, domain, ...)                                                             \
    case __COUNTER__ - FIRST:                                                                                \
        *result = (reference);                                                                               \
        return domain;

    switch (index) {
        CASES(CASE) // NOLINT(bugprone-branch-clone): some functions have the same reference.
    }
    return false;
}
