// The integer functions of every type, against 128-bit arithmetic.
#include "numbers.h"

#include <string.h>

typedef __int128 wide;

struct operands {
    wide x, y, z;
    unsigned offset, count; // of a bit field
};

static const char bit_operations[] = "cl_khr_extended_bit_ops", dot_product[] = "cl_khr_integer_dot_product";

// X(expression, reference, the one size in bits that it exists for or 0, extension or NULL)
// clang-format off
#define ALWAYS(X, expression, reference) X(expression, reference, 0, NULL)
#define CASES(X)                                                                                             \
    ALWAYS(X, "abs(x)", x < 0 ? -x : x)                                                                      \
    ALWAYS(X, "abs_diff(x, y)", x < y ? y - x : x - y)                                                       \
    ALWAYS(X, "add_sat(x, y)", saturate(type, x + y))                                                        \
    ALWAYS(X, "bitselect(x, y, z)", (x & ~z) | (y & z))                                                      \
    ALWAYS(X, "clamp(x, min(y, z), max(y, z))", x < y && x < z ? (y < z ? y : z) : x > y && x > z ? (y > z ? y : z) : x) \
    ALWAYS(X, "clz(x)", trailing_zeros(reverse(x, bits), bits))                                              \
    ALWAYS(X, "ctz(x)", trailing_zeros(x, bits))                                                             \
    ALWAYS(X, "hadd(x, y)", (x + y) >> 1)                                                                    \
    ALWAYS(X, "mad_hi(x, y, z)", high_product(x, y, bits) + z)                                               \
    ALWAYS(X, "mad_sat(x, y, z)", saturating_mad(type, x, y, z))                                             \
    ALWAYS(X, "max(x, y)", x > y ? x : y)                                                                    \
    ALWAYS(X, "min(x, y)", x < y ? x : y)                                                                    \
    ALWAYS(X, "mul_hi(x, y)", high_product(x, y, bits))                                                      \
    ALWAYS(X, "popcount(x)", __builtin_popcountll(field(x, 0, bits)))                                        \
    ALWAYS(X, "rhadd(x, y)", (x + y + 1) >> 1)                                                               \
    ALWAYS(X, "rotate(x, y)", field(x, 0, bits - (y & (bits - 1))) << (y & (bits - 1)) |                     \
           field(x, 0, bits) >> (bits - (y & (bits - 1))))                                                   \
    ALWAYS(X, "select(x, y, z)", (width == 1 ? z != 0 : field(z, bits - 1, 1)) ? y : x)                      \
    ALWAYS(X, "sub_sat(x, y)", saturate(type, x - y))                                                        \
    X("mad24(x >> 8, y >> 8, z)", (x >> 8) * (y >> 8) + z, 32, NULL)                                         \
    X("mul24(x >> 8, y >> 8)", (x >> 8) * (y >> 8), 32, NULL)                                                \
    X("upsample(x, V(as_uchar)(y)) >> 4", (x * 256 + field(y, 0, 8)) >> 4, 8, NULL)                          \
    X("upsample(x, V(as_ushort)(y)) >> 8", (x * 65536 + field(y, 0, 16)) >> 8, 16, NULL)                     \
    X("upsample(x, V(as_uint)(y)) >> 16", (x * 4294967296 + field(y, 0, 32)) >> 16, 32, NULL)                \
    X("bit_reverse(x)", reverse(x, bits), 0, bit_operations)                                                 \
    X("bitfield_extract_signed(x, offset, count)",                                                           \
      count ? field(x, offset, count) - (field(x, offset + count - 1, 1) << count) : 0, 0, bit_operations)   \
    X("bitfield_extract_unsigned(x, offset, count)", field(x, offset, count), 0, bit_operations)             \
    X("bitfield_insert(x, y, offset, count)", x ^ (field(x, offset, count) ^ field(y, 0, count)) << offset, 0, \
      bit_operations)                                                                                        \
    X("dot_4x8packed_ss_int(x, y)", dot(x, true, y, true), 32, dot_product)                                  \
    X("dot_4x8packed_su_int(x, y)", dot(x, true, y, false), 32, dot_product)                                 \
    X("dot(as_uchar4(x), as_char4(y))", dot(x, false, y, true), 32, dot_product)                             \
    X("dot(as_uchar4(x), as_uchar4(y))", dot(x, false, y, false), 32, dot_product)                           \
    X("dot_acc_sat_4x8packed_uu_uint(x, y, z)",                                                              \
      saturate(&number_types[UINT], dot(x, false, y, false) + (uint32_t)z), 32, dot_product)                 \
    X("dot_acc_sat_4x8packed_us_int(x, y, z)",                                                               \
      saturate(&number_types[INT], dot(x, false, y, true) + (int32_t)z), 32, dot_product)                    \
    X("dot_acc_sat(as_char4(x), as_char4(y), (int)z)",                                                       \
      saturate(&number_types[INT], dot(x, true, y, true) + (int32_t)z), 32, dot_product)
// clang-format on

static wide field(wide x, unsigned offset, unsigned count)
{
    return x >> offset & (((wide)1 << count) - 1);
}

static wide saturate(const struct number_type *type, wide x)
{
    return (wide)round_to_type(type, (long double)x, TO_ZERO);
}

static wide reverse(wide x, unsigned bits)
{
    wide reversed = 0;
    for (unsigned i = 0; i < bits; i++)
        reversed = reversed << 1 | field(x, i, 1);
    return reversed;
}

static wide trailing_zeros(wide x, unsigned bits)
{
    return x ? __builtin_ctzll((uint64_t)x) : (int)bits;
}

static wide high_product(wide x, wide y, unsigned bits)
{
    return (wide)((unsigned __int128)x * (unsigned __int128)y >> bits);
}

static wide saturating_mad(const struct number_type *type, wide x, wide y, wide z)
{
    // Only unsigned operands can overflow 128 bits.
    wide result;
    bool overflows = __builtin_mul_overflow(x, y, &result) || __builtin_add_overflow(result, z, &result);
    return overflows ? (wide)UINT64_MAX : saturate(type, result);
}

static wide dot(wide x, bool x_is_signed, wide y, bool y_is_signed)
{
    wide sum = 0;
    for (unsigned at = 0; at < 32; at += 8)
        sum += (field(x, at, 8) - 256 * (field(x, at + 7, 1) & x_is_signed)) *
               (field(y, at, 8) - 256 * (field(y, at + 7, 1) & y_is_signed));
    return sum;
}

#define ENTRY(expression, reference, bits, extension) {expression, bits, extension},
static const struct {
    const char *expression;
    unsigned bits;
    const char *extension;
} cases[] = {CASES(ENTRY)};
enum {
    CASE_COUNT = sizeof cases / sizeof *cases,
    SAMPLE_COUNT = 3 * 4096
};

static wide reference(size_t index, const struct number_type *type, unsigned width,
                      const struct operands *operands)
{
    wide x = operands->x, y = operands->y, z = operands->z;
    unsigned bits = 8 * type->size, offset = operands->offset, count = operands->count;
    enum {
        FIRST = __COUNTER__ + 1
    };
#define CASE(expression, reference, ...)                                                                     \
    case __COUNTER__ - FIRST:                                                                                \
        return reference;

    switch (index) {
        CASES(CASE)
    }
    return 0;
}

static bool exists(const struct harness *cl, size_t index, const struct number_type *type, unsigned width)
{
    return (!cases[index].bits || cases[index].bits == 8 * type->size) &&
           (cases[index].extension != dot_product || width == 1) &&
           (!cases[index].extension || harness_supports(cl, cases[index].extension));
}

static cl_kernel build_cases(struct harness *cl, const struct number_type *type, unsigned width)
{
    struct als_bytes source = {0};
    begin_source(&source, cl, type, width);
    als_bytes_printf(&source,
                     "#define N %d\n"
                     "kernel void test(global SCALAR *operands, global SCALAR *results)\n"
                     "{\n"
                     "    T x = LOAD(operands), y = LOAD(operands + N), z = LOAD(operands + 2 * N);\n"
                     "    uint id = get_global_id(0), limit = 8 * sizeof(SCALAR) + 1;\n"
                     "    uint offset = id %% limit, count = id / limit %% (limit - offset);\n",
                     SAMPLE_COUNT);
    for (size_t i = 0; i < CASE_COUNT; i++)
        if (exists(cl, i, type, width))
            als_bytes_printf(&source, "    STORE(V(convert_%s)(%s), results + %zu * N);\n", type->name,
                             cases[i].expression, i);
    als_bytes_printf(&source, "}\n");
    return build_test_kernel(cl, &source);
}

static void check_type(struct harness *cl, const struct number_type *type, unsigned width)
{
    struct operands *operands = harness_allocate(cl, SAMPLE_COUNT * sizeof *operands);
    size_t row = SAMPLE_COUNT * type->size, specials = special_count(type);
    char *inputs = harness_allocate(cl, 3 * row);
    uint64_t seed = 1;
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        bool special = i < specials * specials;
        long double x = special ? special_number(type, i % specials) : random_number(type, &seed);
        long double y = special ? special_number(type, i / specials) : random_number(type, &seed);
        long double z =
            i % 2 ? special_number(type, random_bits(&seed) % specials) : random_number(type, &seed);
        unsigned id = i / width, limit = 8 * type->size + 1;
        operands[i] =
            (struct operands){(wide)x, (wide)y, (wide)z, id % limit, id / limit % (limit - id % limit)};
        store_number(type, inputs, i, x);
        store_number(type, inputs + row, i, y);
        store_number(type, inputs + 2 * row, i, z);
    }

    cl_kernel kernel = build_cases(cl, type, width);
    cl_mem output = harness_buffer(cl, CASE_COUNT * row, NULL);
    harness_set_buffer(kernel, 0, harness_buffer(cl, 3 * row, inputs));
    harness_set_buffer(kernel, 1, output);
    harness_launch_1d(cl, kernel, SAMPLE_COUNT / width, 0);
    char *results = harness_allocate(cl, CASE_COUNT * row);
    harness_read(cl, output, CASE_COUNT * row, results);

    for (size_t index = 0; index < CASE_COUNT; index++) {
        if (!exists(cl, index, type, width))
            continue;
        for (size_t i = 0; i < SAMPLE_COUNT; i++) {
            uint64_t result = 0,
                     expected = field(reference(index, type, width, &operands[i]), 0, 8 * type->size);
            memcpy(&result, results + index * row + i * type->size, type->size);
            if (result != expected)
                fail_msg("%s %s with x = %#lx, y = %#lx, z = %#lx, offset = %u, count = %u is %#lx, not %#lx",
                         type->name, cases[index].expression, (uint64_t)operands[i].x,
                         (uint64_t)operands[i].y, (uint64_t)operands[i].z, operands[i].offset,
                         operands[i].count, result, expected);
        }
    }
}

static void computes_scalars(void **state)
{
    for (int type = CHAR; type <= ULONG; type++)
        if (long_run || type == CHAR || type == UINT || type == LONG)
            check_type(*state, &number_types[type], 1);
}

static void computes_vectors(void **state)
{
    for (int type = CHAR; type <= ULONG; type++)
        if (long_run || type == USHORT)
            check_type(*state, &number_types[type], 3);
}

static void reports_its_dot_products(void **state)
{
    struct harness *cl = *state;
    if (!harness_supports(cl, dot_product))
        skip();
    cl_device_integer_dot_product_capabilities_khr forms;
    assert_cl_success(clGetDeviceInfo(cl->device, CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR,
                                      sizeof forms, &forms, NULL));
    assert_true(forms & CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR);
    assert_int_equal((forms & CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR) != 0,
                     harness_supports(cl, "__opencl_c_integer_dot_product_input_4x8bit"));
    size_t size;
    assert_cl_success(clGetDeviceInfo(
        cl->device, CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR, 0, NULL, &size));
    assert_int_equal(size, sizeof(cl_device_integer_dot_product_acceleration_properties_khr));
}

int main(int count, char **arguments)
{
    read_arguments(count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(computes_scalars),
        cmocka_unit_test(computes_vectors),
        cmocka_unit_test(reports_its_dot_products),
    };
    return harness_run(tests);
}
