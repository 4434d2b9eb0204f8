// Particular results: those that programs count on beyond the specification, the functions that work across
// components, and the overloads for wide vectors and for each address space.
#include "numbers.h"

// F, D and I hide a float, a double and an int from the optimiser.
static const char prologue[] =
    "#define F(x) ((x) * one)\n"
    "#define D(x) ((x) * (double)one)\n"
    "#define I(x) ((x) * (int)one)\n"
    "#define NEAR(a, b) (fabs((a) - (b)) <= 1e-6f * fabs(b))\n"
    "#define RAMP (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)\n"
    "constant short table[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17};\n"
    "kernel void test(global int *holds, global float *g, float one)\n"
    "{\n"
    "    global half *h = (global half *)(g + 16);\n"
    "    local float4 l;\n"
    "    local int2 exponents;\n"
    "    float p[20] = {0};\n"
    "    float16 ramp = F(RAMP), wide;\n";

static const char *const facts[] = {
    "cos(F(0.0f)) == 1 && cos(D(0.0)) == 1 && native_cos(F(0.0f)) == 1",
    "sin(F(M_PI_2_F)) == 1 && sin(D(M_PI_2)) == 1 && cos(F(M_PI_F)) == -1 && cos(D(M_PI)) == -1",
    "exp(F(0.0f)) == 1 && exp(D(0.0)) == 1 && cosh(F(0.0f)) == 1 && cosh(D(0.0)) == 1",
    "exp2(F(-149.0f)) == 0x1p-149f && exp2(D(1023.0)) == 0x1p1023",
    "exp10(F(2.0f)) == 100 && exp10(F(7.0f)) == 1e7f && exp10(D(3.0)) == 1000 && exp10(D(15.0)) == 1e15",
    "log2(F(0x1p-140f)) == -140 && log2(D(8.0)) == 3",
    "log10(F(10.0f)) == 1 && log10(F(1000.0f)) == 3 && log10(D(1000.0)) == 3 && log10(D(1e15)) == 15",
    "pow(F(3.0f), F(4.0f)) == 81 && pow(F(10.0f), F(3.0f)) == 1000 && pow(F(2.0f), F(100.0f)) == 0x1p100f",
    "pow(D(-7.0), D(3.0)) == -343 && pow(D(10.0), D(15.0)) == 1e15 && pown(D(5.0), I(3)) == 125",
    "tanh(F(INFINITY)) == 1 && tanh(D(-INFINITY)) == -1 && erf(F(INFINITY)) == 1 && erf(D(-INFINITY)) == -1",
    "tgamma(F(6.0f)) == 120 && tgamma(D(11.0)) == 3628800",
    "atan(F(INFINITY)) == M_PI_2_F && atan2(D(0.0), D(-1.0)) == M_PI",
    "native_powr(F(0.0f), F(0.45f)) == 0",

    // libclc gets these wrong.
    "isinf(sinh(D(3e9))) && isnan(sinh(D(NAN))) && pow(D(-2.0), D(-1e300)) == 0",
    "ldexp(F(3.0f), I(-149)) == 0x3p-149f && fmod(F(0x7p-149f), F(0x4p-149f)) == 0x3p-149f",

    // The double that is nearest to a multiple of pi / 2.
    "fabs(cos(D(0x1.6ac5b262ca1ffp849)) / -4.687165924254628e-19 - 1) < 1e-15",

    // A code generator would call libm for these.
    "NEAR(__builtin_sinf(F(1.0f)), 0.84147098f) && NEAR(__builtin_exp(D(1.0)), M_E)",
    "__builtin_fmodf(F(7.0f), F(4.0f)) == 3 && __builtin_powif(F(2.0f), I(5)) == 32",
    "all(__builtin_elementwise_round(F((float2)(2.5f, -0.5f))) == (float2)(3, -1))",

    "all(log2(exp2(ramp)) == RAMP) && all(ldexp(ramp.hi, I(1)) == 2 * RAMP.hi)",
    "all(pown(ramp.lo, (int8)I(2)) == RAMP.lo * RAMP.lo)",
    "all(modf(ramp + 0.25f, &wide) == 0.25f) && all(wide == RAMP)",
    "all(convert_float16(convert_uchar16_sat_rtp(ramp - 0.5f)) == RAMP)",
    "all(clamp(ramp.s0f3, F(1.0f), F(9.0f)) == (float3)(1, 9, 3)) && all(max(ramp.s09, F(2.0f)) == RAMP.s29)",
    "all(fract(ramp.s1234 + 0.5f, &l) == 0.5f) && all(l == RAMP.s1234)",
    "all(frexp(ramp.s18, &exponents) == 0.5f) && all(exponents == (int2)(1, 4))",
    "sincos(F(0.0f), g) == 0 && g[0] == 1",

    "all(shuffle(ramp, (uint4)(I(15), 0, 19, 7)) == RAMP.sf037)",
    "all(shuffle(convert_char2(ramp.s56), (uchar4)(I(1), 0, 3, 254)) == (char4)(6, 5, 6, 5))",
    "all(shuffle2(ramp.s0123, ramp.s89ab, (uint8)(I(4), 3, 7, 0, 8, 13, 1, 6)) == RAMP.s83b0091a)",
    "any(ramp == 15) && !any(ramp == 16) && !all(ramp < 15) && !any((int3)I(1)) && all(I(-1)) && !any(I(1))",

    "dot(ramp.s1234, ramp.s5678) == 70 && dot(D((double2)(1, 2)), (double2)(3, 4)) == 11",
    "all(cross(ramp.s1239, ramp.s4569) == (float4)(-3, 6, -3, 0))",
    "NEAR(length(ramp.s34), 5.0f) && NEAR(distance(ramp.s123, ramp.s469), 7.8102497f)",
    "NEAR(length(ramp.s34 * 1e30f), 5e30f) && NEAR(length(ramp.s34 * 1e-30f), 5e-30f)",
    "NEAR(length(D((double2)(3e300, 4e300))), 5e300) && NEAR(length(D((double2)(3e-300, 4e-300))), 5e-300)",
    "all(NEAR(normalize(ramp.s34 * 1e30f), (float2)(0.6f, 0.8f))) && all(normalize(ramp.s000) == 0)",
    "length(F((float3)(0x3p-149f, 0, 0x4p-149f))) == 0x5p-149f && length(ramp.s0000) == 0",
    "length(F((float4)(1, -INFINITY, 0, 0))) == INFINITY && isnan(length(F((float2)(NAN, 1))))",
    "NEAR(length(F((float4)(FLT_MAX / 4))), FLT_MAX / 2)",
    "length(D((double3)(0, 0x1p-1074, 0))) == 0x1p-1074",
    "all(normalize(F((float3)(0, 0x1p-149f, 0))) == (float3)(0, 1, 0))",
    "normalize(F((float2)(0x1p64f, 0x1.8p-82f))).y == 0x1.8p-146f",
    "all(NEAR(normalize(D((double4)(DBL_MAX))), 0.5)) && all(isnan(normalize(F((float2)(NAN, 1)))))",
    "cbrt(F(27.0f)) == 3 && cbrt(D(-1e15)) == -1e5 && cbrt(F(0x1p-147f)) == 0x1p-49f",
    "sinpi(F(0.5f)) == 1 && sinpi(D(-2.5)) == -1 && cospi(F(0.0f)) == 1 && cospi(D(0x1p52 + 1)) == -1",
    "all(pow(ramp.s23, 3) == (float2)(8, 27)) && all(pow(ramp.s23, (float2)(3, 2)) == (float2)(8, 9))",
    "all(normalize(F((float2)(-INFINITY, 5))) == (float2)(-1, 0))",
    "NEAR(fast_length(ramp.s34), 5.0f) && NEAR(fast_normalize(ramp.s34).y, 0.8f)",

    // At addresses that are not aligned for the vector, and without touching the neighbours.
    "all(convert_float16(vload16(0, table + I(1))) == RAMP + 1)",
    "all(vload3(2, table) == (short3)(6, 7, 8))",
    "(vstore3(ramp.s123, I(1), g + 1), all(vload8(0, g + 1) == RAMP.s00012300))",
    "(vstore8(ramp.hi, I(1), p + 1), p[8] == 0 && p[9] == 8 && p[16] == 15 && p[17] == 0)",
    "(vstorea_half3(ramp.s123, I(1), h), all(vload_half8(0, h) == RAMP.s00001230))",
};

static const char *const half_facts[] = {
    "dot(convert_half4(ramp.s1234), convert_half4(ramp.s5678)) == 70",
    "all(cross(convert_half3(ramp.s123), convert_half3(ramp.s456)) == (half3)(-3, 6, -3))",
    "length(convert_half2(ramp.s34 * 4096)) == 20480 && distance((half)F(1), (half)F(4)) == 3",
    "all(normalize(convert_half2(ramp.s34)) == (half2)(0.6f, 0.8f))",
    "all(shuffle(convert_half4(ramp.s0123), (ushort2)(I(3), 1)) == (half2)(3, 1))",
    "all(mix((half2)F(0), (half2)(4, 8), (half)0.25f) == (half2)(1, 2))",
};

static void check_facts(struct harness *cl, const char *const *list, size_t count, const char *options)
{
    struct als_bytes source = {0};
    begin_source(&source, cl, &number_types[FLOAT], 1);
    als_bytes_printf(&source, "%s", prologue);
    for (size_t i = 0; i < count; i++)
        als_bytes_printf(&source, "    holds[%zu] = %s;\n", i, list[i]);
    als_bytes_printf(&source, "}\n");
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, als_bytes_text(&source), options), "test");
    als_bytes_free(&source);

    cl_int *holds = harness_allocate(cl, count * sizeof *holds);
    cl_mem output = harness_buffer(cl, count * sizeof *holds, NULL);
    harness_set_buffer(kernel, 0, output);
    harness_set_buffer(kernel, 1, harness_buffer(cl, 32 * sizeof(cl_float), NULL));
    harness_set_value(kernel, 2, cl_float, 1);
    harness_launch_1d(cl, kernel, 1, 1);
    harness_read(cl, output, count * sizeof *holds, holds);
    size_t failures = 0;
    for (size_t i = 0; i < count; i++) {
        if (holds[i] != 1) {
            print_error("false: %s\n", list[i]);
            failures++;
        }
    }
    assert_int_equal(failures, 0);
}

// The prestate is the language version: from 2.0 on, pointers are passed as generic ones.
static void facts_hold(void **state)
{
    struct harness *cl = *state;
    if (!device_has_type(cl, &number_types[DOUBLE]))
        skip();
    check_facts(cl, facts, sizeof facts / sizeof *facts, cl->parameter);
}

static void half_facts_hold(void **state)
{
    if (!device_has_type(*state, &number_types[HALF]))
        skip();
    check_facts(*state, half_facts, sizeof half_facts / sizeof *half_facts, "");
}

// LLVM turns these comparisons into minima and maxima, which for half it would leave to libm.
static void relaxed_half_needs_no_libm(void **state)
{
    static const char *const relaxed[] = {
        "fmin((half)F(1), (half)F(2)) == 1 && max((half)F(3), (half)F(2)) == 3",
        "(half)fmax((float)(half)F(1), (float)(half)F(2)) == 2",
        "((half)F(1) < (half)F(2) ? (half)F(1) : (half)F(2)) == 1",
    };
    if (!device_has_type(*state, &number_types[HALF]))
        skip();
    check_facts(*state, relaxed, sizeof relaxed / sizeof *relaxed, "-cl-fast-relaxed-math");
}

static void relaxed_forms_keep_common_cases(void **state)
{
    static const char *const relaxed[] = {
        "NEAR(pow(F(-2.0f), F(3.0f)), -8.0f) && NEAR(pow(F(-2.0f), F(-2.0f)), 0.25f)",
        "pow(F(0.0f), F(2.2f)) == 0 && pow(F(0.0f), F(0.0f)) == 1 && pow(F(-1.0f), F(1e30f)) == 1",
        "pow(F(2.0f), F(127.75f)) < FLT_MAX && pow(F(2.0f), F(-140.0f)) == 0x1p-140f",
        "all(NEAR(powr(ramp.s49, ramp.s11 / 2), (float2)(2, 3))) && NEAR(exp10(F(2.0f)), 100.0f)",
        "NEAR(sin(F(1.0f)), 0.84147098f) && NEAR(cos(ramp.s12).y, -0.41614684f)",
        "NEAR(tan(F(1.0f)), 1.5574077f) && fabs(sin(F(1e30f))) <= 1",
    };
    check_facts(*state, relaxed, sizeof relaxed / sizeof *relaxed, "-cl-fast-relaxed-math");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(facts_hold, "-cl-std=CL1.2"),
        cmocka_unit_test_prestate(facts_hold, "-cl-std=CL3.0"),
        cmocka_unit_test(half_facts_hold),
        cmocka_unit_test(relaxed_forms_keep_common_cases),
        cmocka_unit_test(relaxed_half_needs_no_libm),
    };
    return harness_run(tests);
}
