#include "math/exponential.h"

// erf x = 1 - e^(ln erfc x), and that logarithm is smooth enough for one polynomial to cover all x.
OVERLOAD real erf(real x)
{
    real size = at_most(fabs(x), BY_PRECISION(4, 6));
    // ln(erfc x) / x from 0 to where erf x rounds to 1.
#if IS_DOUBLE
    real slope = POLYNOMIAL(size, -0x1.20dd750429b6cp0, -0x1.45f306dc9cbe7p-1, -0x1.a4f4e2a14f732p-4,
                            0x1.3966857059a17p-6, 0x1.b6b76140589c2p-13, -0x1.bca73dd9e0184p-10,
                            0x1.356c9bddf7f5ap-11, -0x1.b54053c0245c9p-16, -0x1.0c99474f2404dp-14,
                            0x1.e494fbf6adbdbp-16, -0x1.2842419e0316ap-19, -0x1.18152fdf56dcep-18,
                            0x1.882c0f356ade8p-19, -0x1.390be3a52d29fp-20, 0x1.629245e690051p-22,
                            -0x1.2af2750abeb1cp-24, 0x1.77b14d2ade139p-27, -0x1.56db37f44c6cfp-30,
                            0x1.ad8b5bdc5606ap-34, -0x1.49e9ce423ed71p-38, 0x1.d34305b9bd998p-44);
#else
    real slope = POLYNOMIAL(size, -0x1.20dd76p0f, -0x1.45f26ep-1f, -0x1.a52f72p-4f, 0x1.3d778p-6f,
                            -0x1.3deed8p-12f, -0x1.31db98p-10f, 0x1.6a82a2p-12f, -0x1.26fa0ap-15f);
#endif
    return copysign(moderate_expm1(size * slope), x);
}

// Shepherd and Laframboise's form: with t = (x - k) / (x + k), erfc(x) e^(x^2) (x + k) is smooth in t.
OVERLOAD real erfc(real x)
{
    const real k = BY_PRECISION(2, 4);
    real size = at_most(fabs(x), BY_PRECISION(12, 30));
    real inverse = 1 / (size + k), t = (size - k) * inverse;
    // That product, from x = 0 to where erfc x underflows.
#if IS_DOUBLE
    real smooth = POLYNOMIAL(t, 0x1.18932bf08e155p0, -0x1.f3fe31ecb49cp-1, 0x1.8be202d26c5cbp-1,
                             -0x1.14eacb1ad00f3p-1, 0x1.52cac23715fb8p-2, -0x1.645fd8a4dae3p-3,
                             0x1.38dbd2c75ab7p-4, -0x1.b00c051ae15eep-6, 0x1.908f480638201p-8,
                             -0x1.269b77b9536d7p-12, -0x1.dd2896ae24a9cp-12, 0x1.72cf12b3e01b6p-13,
                             -0x1.e74f2bd5e3274p-19, -0x1.3c8f0b85e9352p-16, 0x1.3a4a70cf547e9p-18,
                             0x1.81a9af14e7853p-20, -0x1.bcbd28d140a27p-21, -0x1.759527d46d0f5p-24,
                             0x1.cd017000a407ap-24, 0x1.73955b9a12157p-28, -0x1.0729d729d89ebp-27);
#else
    real smooth = POLYNOMIAL(t, 0x1.058672p0f, -0x1.5fd38cp-1f, 0x1.1e2dcp-2f, -0x1.2a7d8p-5f,
                             -0x1.604b5ep-6f, 0x1.a5f33ap-8f, 0x1.8eccf4p-9f, -0x1.7f0538p-11f,
                             -0x1.15b4c8p-11f, -0x1.7db53ep-15f);
#endif
    real result = scaled_exp_of_pair(smooth * inverse, exact_product(-size, size));
    return choose(x == 0, 1, choose(x < 0, 2 - result, result));
}
