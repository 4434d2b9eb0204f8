// 64-bit division and 128-bit products, which the CPU's vectorizer rewrites.
#include "harness/harness.h"

#include <stdint.h>
#include <stdio.h>

enum {
    ITEMS = 512,
    RESULTS = 6,
};

// Every fifth work-item is idle for the last two.
static const char source[] = "kernel void k(global ulong *out, global const ulong *in, ulong d) {\n"
                             "    size_t i = get_global_id(0);\n"
                             "    ulong n = in[i];\n"
                             "    out += 6 * i;\n"
                             "    out[0] = n / DIVISOR;\n"
                             "    out[1] = (long)n % (long)DIVISOR;\n"
                             "    out[2] = mul_hi(n, DIVISOR);\n"
                             "    out[3] = mul_hi((long)n, (long)DIVISOR);\n"
                             "    if (i % 5) {\n"
                             "        out[4] = n % DIVISOR;\n"
                             "        out[5] = (long)n / (long)DIVISOR;\n"
                             "    }\n"
                             "}\n";

// Numbers beside powers of two, and beside small and large multiples of the divisor, of both signs.
static cl_ulong dividend_for(unsigned item, cl_ulong divisor)
{
    unsigned shift = item / 8;
    const cl_ulong bases[] = {UINT64_C(1) << shift, (UINT64_MAX / divisor >> shift) * divisor};
    cl_ulong dividend = bases[item & 1] - (item >> 1 & 1);
    return item & 4 ? -dividend : dividend;
}

// `in` has the dividends, then the divisors.
static void check_all(struct harness *cl, cl_kernel kernel, const cl_ulong in[2 * ITEMS])
{
    cl_ulong out[ITEMS][RESULTS] = {0};
    harness_set_buffer(kernel, 1, harness_buffer(cl, sizeof *in * 2 * ITEMS, in));
    harness_set_value(kernel, 2, cl_ulong, in[ITEMS]);
    harness_launch_on(cl, kernel, out, sizeof out, ITEMS, 0);
    for (unsigned i = 0; i < ITEMS; i++) {
        cl_ulong d = in[ITEMS + i];
        __int128_t signed_in = (cl_long)in[i];
        assert_int_equal(out[i][0], in[i] / d);
        assert_int_equal(out[i][1], (cl_ulong)(signed_in % (cl_long)d));
        assert_int_equal(out[i][2], (cl_ulong)((__uint128_t)in[i] * d >> 64));
        assert_int_equal(out[i][3], (cl_ulong)(signed_in * (cl_long)d >> 64));
        assert_int_equal(out[i][4], i % 5 ? in[i] % d : 0);
        assert_int_equal(out[i][5], i % 5 ? (cl_ulong)(signed_in / (cl_long)d) : 0);
    }
}

static void check(struct harness *cl, cl_kernel kernel, cl_ulong divisor)
{
    cl_ulong in[2 * ITEMS];
    for (unsigned i = 0; i < ITEMS; i++) {
        in[i] = dividend_for(i, divisor);
        in[ITEMS + i] = divisor;
    }
    check_all(cl, kernel, in);
}

static void by_an_argument(void **state)
{
    struct harness *cl = *state;
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, source, "-DDIVISOR=d"), "k");
    for (unsigned shift = 1; shift < 64; shift += shift < 4 || shift > 59 ? 1 : 7) {
        for (cl_ulong d = (UINT64_C(1) << shift) - 1; d <= (UINT64_C(1) << shift) + 1; d++) {
            check(cl, kernel, d);
            check(cl, kernel, -d);
        }
    }
}

// Whole gangs have small operands, and take another way than those with a large one.
static void by_each_work_items_own(void **state)
{
    struct harness *cl = *state;
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, source, "-DDIVISOR=in[512+i]"), "k");
    cl_ulong in[2 * ITEMS];
    cl_ulong random = 1;
    for (unsigned bits = 1; bits <= 64; bits += bits < 48 ? 5 : 1) {
        for (unsigned i = 0; i < ITEMS; i++) {
            random = (random * UINT64_C(6364136223846793005)) + 1;
            cl_ulong largest = UINT64_MAX >> (64 - bits);
            cl_ulong divisor = ((random & largest) >> (i % bits)) | 1;
            const cl_ulong dividends[] = {largest, largest / divisor * divisor,
                                          (largest / divisor * divisor) - 1, divisor / 2};
            in[i] = dividends[random >> 40 & 3];
            in[ITEMS + i] = divisor;
        }
        check_all(cl, kernel, in);
    }
}

static void by_a_constant(void **state)
{
    struct harness *cl = *state;
    const cl_ulong divisors[] = {7, 998244353, UINT64_C(1) << 63, -UINT64_C(59)};
    for (size_t i = 0; i < sizeof divisors / sizeof divisors[0]; i++) {
        char options[64];
        snprintf(options, sizeof options, "-DDIVISOR=%lluul", (unsigned long long)divisors[i]);
        check(cl, harness_kernel(cl, harness_build(cl, source, options), "k"), divisors[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(by_an_argument),
        cmocka_unit_test(by_each_work_items_own),
        cmocka_unit_test(by_a_constant),
    };
    return harness_run(tests);
}
