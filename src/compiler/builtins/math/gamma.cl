#include "math/exponential.h"
#include "math/logarithm.h"

// Steps by Gamma(x + 1) = x Gamma(x) to within 1/2 of 1. Every factor is exact.
static real gamma_by_recurrence(real x)
{
    real whole = rint(x), r = x - whole;
    // 1 / Gamma(1 + r) for |r| <= 1/2.
#if IS_DOUBLE
    real reciprocal = POLYNOMIAL(r, 1, 0x1.2788cfc6fb619p-1, -0x1.4fcf4026afa27p-1, -0x1.5815e8fa271e4p-5,
                                 0x1.5512320b43467p-3, -0x1.59af103c2e126p-5, -0x1.3b4af282f3b62p-7,
                                 0x1.d919c523b0a54p-8, -0x1.3171139d6f5aep-10, -0x1.c364f84f8996dp-13,
                                 0x1.0c8ab1e3b768bp-13, -0x1.51cfbe6fdc2c2p-16, -0x1.503710ea2dbc9p-20,
                                 0x1.30678d0b4a155p-20, -0x1.aedbe71684cc5p-23, 0x1.2ebb05f47c704p-28);
#else
    real reciprocal = POLYNOMIAL(r, 1, 0x1.2788dp-1f, -0x1.4fcf44p-1f, -0x1.581818p-5f, 0x1.5513fp-3f,
                                 -0x1.59865p-5f, -0x1.3c4738p-7f, 0x1.d17bb4p-8f, -0x1.157e98p-10f);
#endif
    real product = 1;
    for (real i = 1; i < whole; i++)
        product *= x - i;
    for (real i = 0; i <= -whole; i++)
        product *= x + i;
    return whole > 0 ? product / reciprocal : 1 / reciprocal / product;
}

// ln(Gamma(x) / sqrt(2 pi)), for x of 10 and more.
static struct pair stirling_exponent(real x)
{
    real inverse = 1 / x;
    // x times what (x - 1/2) ln x - x leaves of it.
#if IS_DOUBLE
    real series = POLYNOMIAL(inverse * inverse, 0x1.5555555555554p-4, -0x1.6c16c16bf9e53p-9,
                             0x1.a01a0038e0d21p-11, -0x1.3811a018dc39ep-11, 0x1.b81697d4e05f3p-11,
                             -0x1.c44fece227817p-10);
#else
    real series = POLYNOMIAL(inverse * inverse, 0x1.55554ep-4f, -0x1.6aba56p-9f);
#endif
    struct pair logarithm = precise_log(x);
    struct pair product = exact_product(x - REAL(0.5), logarithm.head);
    struct pair sum = exact_sum(product.head, -x);
    real tail = mad(x - REAL(0.5), logarithm.tail, product.tail + sum.tail);
    return exact_sum(sum.head, mad(series, inverse, tail));
}

OVERLOAD real tgamma(real x)
{
    const real root_two_pi = REAL(0x1.40d931ff62706p1);
    if (x != x || (x < 0 && trunc(x) == x))
        return REAL_NAN;
    if (x == 0)
        return 1 / x;
    if (fabs(x) < 12)
        return gamma_by_recurrence(x);

    // Beyond the limit the result overflows, or underflows however near x is to a pole.
    real size = at_most(fabs(x), BY_PRECISION(50, 200));
    struct pair exponent = stirling_exponent(size);
    if (x > 0)
        return scaled_exp_of_pair(root_two_pi, exponent);
    // Gamma(x) Gamma(-x) = -pi / (x sin(pi x)).
    real factor = root_two_pi / (2 * size * sinpi(x));
    return scaled_exp_of_pair(factor, (struct pair){-exponent.head, -exponent.tail});
}
