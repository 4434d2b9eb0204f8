#include "math/real.h"

// asin |x| up to 1/2. Beyond, it is half of acos |x|, which is asin sqrt((1 - |x|) / 2).
static inline real narrow_arcsine(real x)
{
    bool far = fabs(x) > REAL(0.5);
    real far_square = mad(fabs(x), -0.5, 0.5);
    real square = choose(far, far_square, x * x), t = choose(far, sqrt(far_square), fabs(x));
    // (asin t - t) / t^3.
#if IS_DOUBLE
    real cubic = POLYNOMIAL(square, 0x1.5555555555387p-3, 0x1.333333336f878p-4, 0x1.6db6db41d496ap-5,
                            0x1.f1c72c6d0e278p-6, 0x1.6e89ef802f69ap-6, 0x1.1c6c275bbcefbp-6,
                            0x1.c6f885858c3dap-7, 0x1.8ee472b014681p-7, 0x1.aab5705a527ffp-8,
                            0x1.40b0ab4afc2b2p-6, -0x1.0af2ef5e7d395p-6, 0x1.05cdb443ef58p-5);
#else
    real cubic = POLYNOMIAL(square, 0x1.5555cap-3f, 0x1.33016cp-4f, 0x1.7489e6p-5f, 0x1.8bb84p-6f,
                            0x1.59c9dcp-5f);
#endif
    return mad(t * square, cubic, t);
}

OVERLOAD real asin(real x)
{
    real angle = narrow_arcsine(x);
    return copysign(choose(fabs(x) > REAL(0.5), mad(angle, -2, M_PI_2), angle), x);
}

OVERLOAD real acos(real x)
{
    real angle = copysign(narrow_arcsine(x), x);
    return choose(fabs(x) > REAL(0.5), mad(angle, 2, choose(x < 0, M_PI, 0)), REAL(M_PI_2) - angle);
}

// atan t for 0 <= t <= 1.
static inline real narrow_arctangent(real t)
{
    real square = t * t;
    // (atan t - t) / t^3.
#if IS_DOUBLE
    real cubic = POLYNOMIAL(square, -0x1.555555555544cp-2, 0x1.999999998410dp-3, -0x1.2492491fa203fp-3,
                            0x1.c71c709e1600ep-4, -0x1.745d0230bd51cp-4, 0x1.3b12b2e5ab80fp-4,
                            -0x1.11089ce9cddf3p-4, 0x1.e178161ee5b58p-5, -0x1.ad32b5d7df8fcp-5,
                            0x1.7ee3e870b79f5p-5, -0x1.4f45019ad0c6dp-5, 0x1.1715a14f472cap-5,
                            -0x1.a7260b0311807p-6, 0x1.162b9970fbe4dp-6, -0x1.2cf66e2d2c6dcp-7,
                            0x1.f96a917e16551p-9, -0x1.31289194ae90dp-10, 0x1.d3b7f663ef771p-13,
                            -0x1.53e324ddc8712p-16);
#else
    real cubic = POLYNOMIAL(square, -0x1.5554dcp-2f, 0x1.9978eep-3f, -0x1.230ab2p-3f, 0x1.b4dffcp-4f,
                            -0x1.355458p-4f, 0x1.61f888p-5f, -0x1.0c25c8p-6f, 0x1.7ec5f4p-9f);
#endif
    return mad(t * square, cubic, t);
}

OVERLOAD real atan(real x)
{
    real size = fabs(x);
    real angle = narrow_arctangent(choose(size > 1, 1 / size, size));
    return copysign(choose(size > 1, REAL(M_PI_2) - angle, angle), x);
}

OVERLOAD real atan2(real y, real x)
{
    real across = fabs(y), along = fabs(x);
    bool steep = across > along;
    real slope = choose(steep, along, across) / choose(steep, across, along);
    // Two zeros or two infinities have no quotient.
    real angle = narrow_arctangent(choose(across == along, choose(across == 0, 0, 1), slope));
    angle = choose(steep, REAL(M_PI_2) - angle, angle);
    return copysign(choose(bits_of(x) & SIGN_BIT, REAL(M_PI) - angle, angle), y);
}
