// Reductions and scans over sub-groups and work-groups, against the same done in order on the host.
#include "harness/harness.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// Rows of the group straddle sub-groups, and the last sub-group is short at every size.
enum {
    WIDTH = 23,
    HEIGHT = 3,
    GROUP = WIDTH * HEIGHT,
    ITEMS = 2 * GROUP,
    CLUSTER = 4,
};

enum operation {
    ADD,
    MIN,
    MAX,
    MUL,
    AND,
    OR,
    XOR,
    OPERATION_COUNT,
};

enum form {
    REDUCE,
    INCLUSIVE,
    EXCLUSIVE,
    CLUSTERED,
    FORM_COUNT,
};

static const char source[] =
    "#define ITEM (get_group_id(0) * GROUP + get_local_linear_id())\n"
    "#define PUT(operation, form, call) out[(operation * 4 + form) * 2 * GROUP + ITEM] = call;\n"
    "#define THREE(prefix, number, name) PUT(number, 0, prefix##reduce_##name(x)) \\\n"
    "    PUT(number, 1, prefix##scan_inclusive_##name(x)) PUT(number, 2, prefix##scan_exclusive_##name(x))\n"
    "#define BASIC(prefix) THREE(prefix, 0, add) THREE(prefix, 1, min) THREE(prefix, 2, max)\n"
    "#define FOUR(number, name) THREE(sub_group_non_uniform_, number, name) \\\n"
    "    PUT(number, 3, sub_group_clustered_reduce_##name(x, 4))\n"
    "#define KERNEL(name) void name(global T *out, global T *in, global char *active)\n"
    "#if SIZE == 0\n"
    "kernel KERNEL(uniform) { T x = in[ITEM]; BASIC(work_group_) }\n"
    "#else\n"
    "#define SIZED kernel __attribute__((intel_reqd_sub_group_size(SIZE)))\n"
    "SIZED KERNEL(uniform) { T x = in[ITEM]; BASIC(sub_group_) }\n"
    "SIZED KERNEL(masked)\n"
    "{\n"
    "    T x = in[ITEM];\n"
    "    if (!active[ITEM])\n"
    "        return;\n"
    "    FOUR(0, add) FOUR(1, min) FOUR(2, max) FOUR(3, mul)\n"
    "#if !FLOATING\n"
    "    FOUR(4, and) FOUR(5, or) FOUR(6, xor)\n"
    "#endif\n"
    "}\n"
    "#endif\n";

struct variant {
    const char *type;
    size_t bytes;
    enum {
        UNSIGNED,
        SIGNED,
        FLOATING,
    } kind;
    int sub_group_size; // 0 for the whole work-group
};

// Values pass around as their bits, with zeros above them.
static uint64_t from_real(const struct variant *variant, double real)
{
    float narrow = (float)real;
    uint64_t bits = 0;
    memcpy(&bits, variant->bytes == sizeof narrow ? (void *)&narrow : (void *)&real, variant->bytes);
    return bits;
}

static double to_real(const struct variant *variant, uint64_t bits)
{
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } value = {bits};
    return variant->bytes == sizeof value.narrow ? value.narrow : value.wide;
}

static uint64_t all_bits(const struct variant *variant)
{
    return UINT64_MAX >> (64 - 8 * variant->bytes);
}

static uint64_t sign_bit(const struct variant *variant)
{
    return variant->kind == SIGNED ? all_bits(variant) / 2 + 1 : 0;
}

static uint64_t identity(const struct variant *variant, enum operation operation)
{
    if (variant->kind == FLOATING)
        return from_real(variant, (double[]){0, INFINITY, -INFINITY, 1}[operation]);
    uint64_t all = all_bits(variant);
    return (uint64_t[]){0, all ^ sign_bit(variant), sign_bit(variant), 1, all, 0, 0}[operation];
}

static uint64_t combine(const struct variant *variant, enum operation operation, uint64_t a, uint64_t b)
{
    if (variant->kind == FLOATING) {
        double x = to_real(variant, a);
        double y = to_real(variant, b);
        return from_real(variant, (double[]){x + y, fmin(x, y), fmax(x, y), x * y}[operation]);
    }
    bool is_less = (a ^ sign_bit(variant)) < (b ^ sign_bit(variant));
    const uint64_t results[] = {a + b, is_less ? a : b, is_less ? b : a, a * b, a & b, a | b, a ^ b};
    return results[operation] & all_bits(variant);
}

static uint64_t expected_value(const struct variant *variant, const uint64_t *values, const char *active,
                               int item, enum operation operation, enum form form)
{
    int size = variant->sub_group_size ? variant->sub_group_size : GROUP;
    if (form == CLUSTERED)
        size = CLUSTER;
    int first = item - item % GROUP % size;
    int end = (int[]){first + size, item + 1, item, first + size}[form];
    uint64_t result = identity(variant, operation);
    for (int other = first; other < end && other / GROUP == item / GROUP; other++) {
        if (active[other])
            result = combine(variant, operation, result, values[other]);
    }
    return result;
}

static void check_kernel(struct harness *cl, const struct variant *variant, cl_program program,
                         bool is_masked)
{
    uint64_t values[ITEMS];
    char active[ITEMS];
    char *in = harness_allocate(cl, ITEMS * variant->bytes);
    uint64_t random = 1;
    for (int item = 0; item < ITEMS; item++) {
        random = random * 6364136223846793005u + 1442695040888963407u;
        // Sums and products of these are exact in any order. Odd integers keep a product from reaching 0.
        static const double reals[] = {-2, -1, -0.5, 0.25, 0.5, 1, 2, 4};
        values[item] = variant->kind == FLOATING ? from_real(variant, reals[random >> 61])
                                                 : ((random ^ random >> 32) | 1) & all_bits(variant);
        memcpy(in + item * variant->bytes, &values[item], variant->bytes);
        // The first group has whole sub-groups, then one that lacks its end; the second has gaps everywhere.
        active[item] = !is_masked || (item < GROUP ? item < 45 : (random >> 40) % 3 != 0);
    }

    size_t out_bytes = OPERATION_COUNT * FORM_COUNT * ITEMS * variant->bytes;
    char *out = harness_allocate(cl, out_bytes);
    cl_mem buffer = harness_buffer(cl, out_bytes, NULL);
    cl_kernel kernel = harness_kernel(cl, program, is_masked ? "masked" : "uniform");
    harness_set_buffer(kernel, 0, buffer);
    harness_set_buffer(kernel, 1, harness_buffer(cl, ITEMS * variant->bytes, in));
    harness_set_buffer(kernel, 2, harness_buffer(cl, ITEMS, active));
    harness_launch(cl, kernel, 2, (size_t[]){2 * WIDTH, HEIGHT}, (size_t[]){WIDTH, HEIGHT});
    harness_read(cl, buffer, out_bytes, out);

    int operation_count = !is_masked ? MUL : variant->kind == FLOATING ? AND : OPERATION_COUNT;
    for (int index = 0; index < operation_count * FORM_COUNT * ITEMS; index++) {
        int item = index % ITEMS;
        enum form form = index / ITEMS % FORM_COUNT;
        enum operation operation = index / ITEMS / FORM_COUNT;
        uint64_t expected = 0;
        if (active[item] && (is_masked || form != CLUSTERED))
            expected = expected_value(variant, values, active, item, operation, form);
        uint64_t actual = 0;
        memcpy(&actual, out + index * variant->bytes, variant->bytes);
        if (actual != expected)
            fail_msg("%s, operation %d, form %d, item %d: %#lx is not %#lx", is_masked ? "masked" : "uniform",
                     operation, form, item, actual, expected);
    }
}

// The nearest that the device has.
static int offered_size(const struct harness *cl, int wanted)
{
    size_t sizes[4] = {0};
    assert_cl_success(
        clGetDeviceInfo(cl->device, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes, NULL));
    size_t index = 0;
    while (index < 3 && sizes[index + 1] && sizes[index] < (size_t)wanted)
        index++;
    return (int)sizes[index];
}

static void matches_the_host(void **state)
{
    struct harness *cl = *state;
    // A copy, since the next device starts from the same parameter.
    struct variant variant = *(const struct variant *)cl->parameter;
    if (!harness_supports(cl, variant.sub_group_size ? "cl_khr_subgroup_clustered_reduce"
                                                     : "__opencl_c_work_group_collective_functions"))
        skip();
    if (variant.sub_group_size)
        variant.sub_group_size = offered_size(cl, variant.sub_group_size);
    char options[128];
    snprintf(options, sizeof options, "-cl-std=CL3.0 -DGROUP=%d -DT=%s -DFLOATING=%d -DSIZE=%d", GROUP,
             variant.type, variant.kind == FLOATING, variant.sub_group_size);
    cl_program program = harness_build(cl, source, options);
    check_kernel(cl, &variant, program, false);
    if (variant.sub_group_size)
        check_kernel(cl, &variant, program, true);
}

#define VARIANT(scope, type, kind, size)                                                                     \
    {                                                                                                        \
        .name = scope " of " #type, .test_func = matches_the_host, .initial_state = &(struct variant)        \
        {                                                                                                    \
            #type, sizeof(cl_##type), kind, size                                                             \
        }                                                                                                    \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        VARIANT("sub-groups", char, SIGNED, 32),    VARIANT("sub-groups", uint, UNSIGNED, 8),
        VARIANT("sub-groups", long, SIGNED, 8),     VARIANT("sub-groups", float, FLOATING, 16),
        VARIANT("work-groups", int, SIGNED, 0),     VARIANT("work-groups", ulong, UNSIGNED, 0),
        VARIANT("work-groups", float, FLOATING, 0),
    };
    return harness_run(tests);
}
