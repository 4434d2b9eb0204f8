// The math functions that are defined for scalars, and extended to vectors and to half by macros.
#pragma once

// clang-format off
#define EACH_UNARY_FUNCTION(M)                                                                               \
    M(acos) M(acosh) M(acospi) M(asin) M(asinh) M(asinpi) M(atan) M(atanh) M(atanpi) M(cbrt) M(cos) M(cosh)  \
    M(cospi) M(erf) M(erfc) M(exp) M(exp10) M(exp2) M(expm1) M(lgamma) M(log) M(log10) M(log1p) M(log2)      \
    M(logb) M(round) M(rsqrt) M(sin) M(sinh) M(sinpi) M(tan) M(tanh) M(tanpi) M(tgamma)

#define EACH_BINARY_FUNCTION(M) M(atan2) M(atan2pi) M(fmod) M(hypot) M(pow) M(powr) M(remainder)

#define EACH_FUNCTION_WITH_INT(M) M(ldexp) M(pown) M(rootn)
// clang-format on
