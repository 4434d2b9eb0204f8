// Values and accesses that Mesa's drivers have no instruction for, or get wrong as they stand.
#include "harness/harness.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define ITEMS 256
#define SOURCE_BYTES 4096

typedef unsigned __int128 wide;
typedef __int128 signed_wide;

static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return *state ^ *state >> 29;
}

// Every pair of the edge cases, then numbers of all lengths.
static cl_ulong *make_pairs(struct harness *cl, size_t count, const cl_ulong *edges, size_t edge_count)
{
    cl_ulong *pairs = harness_allocate(cl, 2 * count * sizeof(*pairs));
    uint64_t state = 1;
    for (size_t i = 0; i < 2 * count; i++) {
        size_t pair = i / 2;
        pairs[i] = pair < edge_count * edge_count
                       ? edges[i % 2 ? pair % edge_count : pair / edge_count]
                       : next_random(&state) >> (i % 7 ? 0 : next_random(&state) % 64);
    }
    return pairs;
}

// Runs `body` on the ulongs a and b of each pair, and returns the `width` results that each left in r[].
static const cl_ulong *run(struct harness *cl, const char *declarations, const char *body,
                           const cl_ulong *pairs, size_t count, size_t width)
{
    char source[SOURCE_BYTES];
    snprintf(source, sizeof(source),
             "%s\nkernel void k(global const ulong *pairs, global ulong *results) {"
             "    size_t item = get_global_id(0);"
             "    ulong a = pairs[2 * item], b = pairs[2 * item + 1];"
             "    global ulong *r = results + item * %zu;"
             "    %s"
             "}",
             declarations, width, body);
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, source, "-cl-std=CL3.0"), "k");
    size_t size = count * width * sizeof(cl_ulong);
    cl_mem buffer = harness_buffer(cl, size, NULL);
    harness_set_buffer(kernel, 0, harness_buffer(cl, 2 * count * sizeof(*pairs), pairs));
    harness_set_buffer(kernel, 1, buffer);
    harness_launch_1d(cl, kernel, count, 32);
    cl_ulong *results = harness_allocate(cl, size);
    harness_read(cl, buffer, size, results);
    return results;
}

static const cl_ulong *integer_pairs(struct harness *cl)
{
    static const cl_ulong edges[] = {
        0, 1, 0x7f, 0x8000, INT32_MAX, UINT32_MAX, INT64_MAX, (cl_ulong)INT64_MIN, UINT64_MAX};
    return make_pairs(cl, ITEMS, edges, sizeof(edges) / sizeof(*edges));
}

// For expressions that mean the same in C and in OpenCL C.
#define WIDE_TYPES "typedef unsigned _BitInt(128) wide; typedef _BitInt(128) signed_wide;"
#define TEXT(...) #__VA_ARGS__
#define ASSERT_AS_ON_HOST(cl, ...)                                                                           \
    do {                                                                                                     \
        const cl_ulong *pairs = integer_pairs(cl);                                                           \
        cl_ulong a = 0, b = 0;                                                                               \
        const size_t width = sizeof((cl_ulong[]){__VA_ARGS__}) / sizeof(cl_ulong);                           \
        const cl_ulong *results =                                                                            \
            run(cl, WIDE_TYPES,                                                                              \
                "ulong v[] = {" TEXT(__VA_ARGS__) "};"                                                       \
                                                  "for (int i = 0; i < sizeof(v) / 8; i++) r[i] = v[i];",    \
                pairs, ITEMS, width);                                                                        \
        for (size_t i = 0; i < ITEMS; i++) {                                                                 \
            a = pairs[2 * i], b = pairs[2 * i + 1];                                                          \
            const cl_ulong expected[] = {__VA_ARGS__};                                                       \
            assert_memory_equal(results + i * width, expected, sizeof(expected));                            \
        }                                                                                                    \
    } while (0)

static void integers_of_128_bits(void **state)
{
    ASSERT_AS_ON_HOST(*state, (wide)a * b >> 64, (signed_wide)(long)a * (long)b >> 64,
                      ((wide)a << b % 128) >> 40, (signed_wide)((wide)a << 64 | b) >> b % 128,
                      ((wide)a << 64 | b) >> a % 128, ((wide)a * a - (wide)b * 3) >> 50,
                      (wide)a * b < (wide)b * b, (signed_wide)(long)a * (int)b <= (signed_wide)(long)b * 5,
                      (wide)a * b == (wide)a * a);
}

static void narrow_integers_wrap_and_keep_their_sign(void **state)
{
    ASSERT_AS_ON_HOST(*state, (signed char)(a + b), (short)(a * b) >> b % 16,
                      (unsigned char)a / ((unsigned char)b | 1), (short)a % ((short)b | 1),
                      (signed char)a < (signed char)b, (long)(float)(short)a, __builtin_bswap64(a),
                      __builtin_bswap16(b), __builtin_clzl(a | 1), __builtin_ctzl(b | 1ul << 63),
                      __builtin_popcountl(a), a << b % 64 | a >> -b % 64);
}

static void overflow_is_detected(void **state)
{
    ASSERT_AS_ON_HOST(*state, __builtin_mul_overflow(a, b, &(unsigned long){0}),
                      __builtin_mul_overflow((long)a, (long)b, &(long){0}),
                      __builtin_add_overflow((int)a, (int)b, &(int){0}),
                      __builtin_sub_overflow((long)a, b, &(long){0}));
}

static void unaligned_members_in_every_space(void **state)
{
    const cl_ulong *pairs = integer_pairs(*state);
    const cl_ulong *results =
        run(*state, "struct __attribute__((packed)) odd { char c; ulong l; short s; int i; };",
            "local struct odd shared[32]; struct odd own[4];"
            "own[a % 4] = (struct odd){1, a, 2, b}; own[(a + 1) % 4] = (struct odd){3, 4, 5, 6};"
            "shared[get_local_id(0)] = own[pairs[2 * item] % 4];"
            "barrier(CLK_LOCAL_MEM_FENCE);"
            "global struct odd *far = (global struct odd *)(r + 1);"
            "far->l = shared[get_local_id(0) ^ 1].l; r[0] = shared[get_local_id(0) ^ 1].i;",
            pairs, ITEMS, 3);
    for (size_t i = 0; i < ITEMS; i++) {
        assert_int_equal(results[3 * i], (cl_int)pairs[2 * (i ^ 1) + 1]);
        assert_memory_equal((const char *)&results[3 * i + 1] + 1, &pairs[2 * (i ^ 1)], sizeof(cl_ulong));
    }
}

static void a_generic_pointer_chosen_at_run_time(void **state)
{
    if (!harness_supports(*state, "__opencl_c_generic_address_space"))
        skip();
    const cl_ulong *pairs = integer_pairs(*state);
    const cl_ulong *results =
        run(*state, "",
            "local ulong shared[32]; ulong own = 1; shared[get_local_id(0)] = 2; r[0] = 3;"
            "ulong *choices[] = {&own, shared + get_local_id(0), r}, *p = choices[a % 3];"
            "*p += b;"
            "r[1] = own; r[2] = shared[get_local_id(0)];"
            "r[3] = (to_private(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_global(p) != 0);",
            pairs, ITEMS, 4);
    for (size_t i = 0; i < ITEMS; i++) {
        cl_ulong choice = pairs[2 * i] % 3, expected[] = {3, 1, 2, (cl_ulong)1 << choice};
        expected[(choice + 1) % 3] += pairs[2 * i + 1];
        assert_memory_equal(results + 4 * i, expected, sizeof(expected));
    }
}

static void constants_that_point_at_constants(void **state)
{
    const cl_ulong *pairs = integer_pairs(*state);
    const cl_ulong *results =
        run(*state, "constant char *constant names[] = {\"zero\", \"one\", \"thirty\" + 3};",
            "r[0] = names[a % 3][b % 3];", pairs, ITEMS, 1);
    for (size_t i = 0; i < ITEMS; i++)
        assert_int_equal(results[i],
                         ((const char *[]){"zero", "one", "rty"})[pairs[2 * i] % 3][pairs[2 * i + 1] % 3]);
}

static void arithmetic_on_the_address_of_a_constant(void **state)
{
    const cl_ulong *results =
        run(*state, "constant int table[] = {1, 2, 3};",
            "ulong at = (ulong)table; r[0] = at; r[1] = (uint)at + (uint)a; r[2] = at ^ 0x5550; r[3] = -at;",
            integer_pairs(*state), ITEMS, 4);
    assert_int_not_equal(results[0], 0);
    assert_int_equal(results[1], (cl_uint)results[0]);
    assert_int_equal(results[2], results[0] ^ 0x5550);
    assert_int_equal(results[3], -results[0]);
}

static void a_long_move_between_overlapping_ranges(void **state)
{
    enum {
        WIDTH = 40,
        MOVED = 200
    };
    const cl_ulong *pairs = integer_pairs(*state);
    const cl_ulong *results =
        run(*state, "",
            "for (int i = 0; i < 40; i++) r[i] = a * i + b;"
            "__builtin_memmove((global char *)r + a % 100, (global char *)r + b % 100, 200);",
            pairs, ITEMS, WIDTH);
    for (size_t i = 0; i < ITEMS; i++) {
        cl_ulong expected[WIDTH];
        for (size_t j = 0; j < WIDTH; j++)
            expected[j] = pairs[2 * i] * j + pairs[2 * i + 1];
        memmove((char *)expected + pairs[2 * i] % 100, (char *)expected + pairs[2 * i + 1] % 100, MOVED);
        assert_memory_equal(results + i * WIDTH, expected, sizeof(expected));
    }
}

static void atomics_on_neighbouring_bytes(void **state)
{
    const cl_ulong *pairs = integer_pairs(*state);
    const cl_ulong *results =
        run(*state, "", "__atomic_fetch_add((global uchar *)results + a % 8, b, __ATOMIC_RELAXED);", pairs,
            ITEMS, 1);
    uint8_t expected[sizeof(cl_ulong)] = {0};
    for (size_t i = 0; i < ITEMS; i++)
        expected[pairs[2 * i] % 8] += pairs[2 * i + 1];
    assert_memory_equal(results, expected, sizeof(expected));
}

static double as_double(cl_ulong bits)
{
    double value;
    memcpy(&value, &bits, sizeof(value));
    return value;
}

static float as_float(cl_uint bits)
{
    float value;
    memcpy(&value, &bits, sizeof(value));
    return value;
}

static void assert_same_number(double found, double expected, const cl_ulong pair[2])
{
    if (isnan(expected) ? !isnan(found) : found != expected || !signbit(found) != !signbit(expected))
        fail_msg("%a instead of %a for %#lx and %#lx", found, expected, pair[0], pair[1]);
}

// As doubles, and in their high halves as floats: zeros, denormals, large numbers, infinities and NaNs.
static const cl_ulong *real_pairs(struct harness *cl, size_t count)
{
    static const cl_ulong edges[] = {
        0x0000000000000000, 0x8000000000000000, 0x0000000000000001, 0x0000000100000000, 0x0000000300000003,
        0x000fffffffffffff, 0x0080000000000000, 0x4000000000000000, 0xbff0000000000000, 0x3f80000000000000,
        0x7f7fffff00000000, 0x7fefffffffffffff, 0x7f80000000000000, 0xfff0000000000000, 0x7ff8000000000000,
    };
    return make_pairs(cl, count, edges, sizeof(edges) / sizeof(*edges));
}

static void arithmetic_with_a_literal_zero(void **state)
{
    const cl_ulong *pairs = real_pairs(*state, ITEMS);
    const cl_ulong *results = run(*state, "",
                                  "double x = as_double(a); r[0] = as_ulong(x * 0); r[1] = as_ulong(x + 0);"
                                  "r[2] = as_ulong(x / 0); r[3] = as_ulong(0 / x); r[4] = as_ulong(0 - x);"
                                  "r[5] = as_ulong(x - x);",
                                  pairs, ITEMS, 6);
    for (size_t i = 0; i < ITEMS; i++) {
        volatile double zero = 0;
        double x = as_double(pairs[2 * i]);
        const double expected[] = {x * zero, x + zero, x / zero,
                                   zero / x, zero - x, x - as_double(pairs[2 * i])};
        for (size_t j = 0; j < 6; j++)
            assert_same_number(as_double(results[6 * i + j]), expected[j], pairs + 2 * i);
    }
}

// These stand in for a GPU's own, so no other test reaches them without one.
static void software_division_rounds_correctly(void **state)
{
    const size_t count = 1 << 16;
    const cl_ulong *pairs = real_pairs(*state, count);
    const cl_ulong *results =
        run(*state,
            "#define BOTH(type) __attribute__((overloadable)) type __als_software_divide(type, type);"
            "                   __attribute__((overloadable)) type __als_software_sqrt(type);\n"
            "BOTH(float) BOTH(double)",
            "r[0] = as_ulong(__als_software_divide(as_double(a), as_double(b)));"
            "r[1] = as_ulong(__als_software_sqrt(as_double(a)));"
            "r[2] = as_uint(__als_software_divide(as_float2(a).y, as_float2(b).y));"
            "r[3] = as_uint(__als_software_sqrt(as_float2(a).y));",
            pairs, count, 4);
    for (size_t i = 0; i < count; i++) {
        const cl_ulong *pair = pairs + 2 * i;
        assert_same_number(as_double(results[4 * i]), as_double(pair[0]) / as_double(pair[1]), pair);
        assert_same_number(as_double(results[4 * i + 1]), sqrt(as_double(pair[0])), pair);
        assert_same_number(as_float(results[4 * i + 2]), as_float(pair[0] >> 32) / as_float(pair[1] >> 32),
                           pair);
        assert_same_number(as_float(results[4 * i + 3]), sqrtf(as_float(pair[0] >> 32)), pair);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_of_128_bits),
        cmocka_unit_test(narrow_integers_wrap_and_keep_their_sign),
        cmocka_unit_test(overflow_is_detected),
        cmocka_unit_test(unaligned_members_in_every_space),
        cmocka_unit_test(a_generic_pointer_chosen_at_run_time),
        cmocka_unit_test(constants_that_point_at_constants),
        cmocka_unit_test(arithmetic_on_the_address_of_a_constant),
        cmocka_unit_test(a_long_move_between_overlapping_ranges),
        cmocka_unit_test(atomics_on_neighbouring_bytes),
        cmocka_unit_test(arithmetic_with_a_literal_zero),
        cmocka_unit_test(software_division_rounds_correctly),
    };
    return harness_run(tests);
}
