// Float math on the special function units. The PTX manual bounds their errors: 2 ulp for 2^x and 1 / sqrt x, and
// 1 for sqrt x. OpenCL allows 3 for the exponentials and sqrt, and 2 for rsqrt.
#include "nvidia/forms.h"

#define ESTIMATE __attribute__((const)) float
ESTIMATE estimate_exp2(float) NVVM("ex2.approx.f32");
ESTIMATE estimate_sqrt(float) NVVM("sqrt.approx.f");
ESTIMATE estimate_rsqrt(float) NVVM("rsqrt.approx.f");
// These take subnormal numbers for zero, and are one instruction.
ESTIMATE quick_exp2(float) NVVM("ex2.approx.ftz.f32");
ESTIMATE quick_log2(float) NVVM("lg2.approx.ftz.f");
ESTIMATE quick_sqrt(float) NVVM("sqrt.approx.ftz.f");
ESTIMATE quick_rsqrt(float) NVVM("rsqrt.approx.ftz.f");
ESTIMATE quick_reciprocal(float) NVVM("rcp.approx.ftz.f");
ESTIMATE quick_sin(float) NVVM("sin.approx.ftz.f");
ESTIMATE quick_cos(float) NVVM("cos.approx.ftz.f");
ESTIMATE estimate_log2(float) NVVM("lg2.approx.f");

#define LOG2_10 0x1.a934fp1f
#define LOG10_2 0x1.344136p-2f

// 2^(x * (head + tail)) as 2^n * 2^r. Where n reaches the end of the normal range, r takes the rest, so that the
// product overflows or turns subnormal by itself. `tail` is positive, so an infinite x gives no NaN.
static inline float scaled_exp2(float x, float head, float tail)
{
    const float rounder = 0x1.8p23f + 127;
    float rounded = __builtin_fminf(__builtin_fmaxf(x * head, -126), 127) + rounder;
    float r = __builtin_fmaf(x, tail, __builtin_fmaf(x, head, rounder - rounded));
    return quick_exp2(r) * as_float(as_uint(rounded) << 23);
}

UNARY_FORMS(exp, scaled_exp2(x, M_LOG2E_F, 0x1.4ae0cp-26f))
UNARY_FORMS(exp10, scaled_exp2(x, LOG2_10, 0x1.2f346ep-24f))
UNARY_FORMS(exp2, estimate_exp2(x))
UNARY_FORMS(rsqrt, estimate_rsqrt(x))
UNARY_FORMS(estimated_sqrt, estimate_sqrt(x))

UNARY_FORMS(relaxed_exp, estimate_exp2(x * M_LOG2E_F))
UNARY_FORMS(relaxed_log, estimate_log2(x) * M_LN2_F)
UNARY_FORMS(relaxed_log2, estimate_log2(x))

UNARY_FORMS(native_cos, quick_cos(x))
BINARY_FORMS(native_divide, x * quick_reciprocal(y))
UNARY_FORMS(native_exp, quick_exp2(x * M_LOG2E_F))
UNARY_FORMS(native_exp10, quick_exp2(x * LOG2_10))
UNARY_FORMS(native_exp2, quick_exp2(x))
UNARY_FORMS(native_log, quick_log2(x) * M_LN2_F)
UNARY_FORMS(native_log10, quick_log2(x) * LOG10_2)
UNARY_FORMS(native_log2, quick_log2(x))
BINARY_FORMS(native_powr, quick_exp2(y * quick_log2(x)))
UNARY_FORMS(native_recip, quick_reciprocal(x))
UNARY_FORMS(native_rsqrt, quick_rsqrt(x))
UNARY_FORMS(native_sin, quick_sin(x))
UNARY_FORMS(native_sqrt, quick_sqrt(x))
UNARY_FORMS(native_tan, quick_sin(x) * quick_reciprocal(quick_cos(x)))
