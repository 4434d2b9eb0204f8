// convert_*, vload_half and vstore_half, between all types and in every rounding mode.
#include "numbers.h"

#include <math.h>

// Without a suffix, the mode depends on the destination.
static const char *const modes[] = {"_rte", "_rtz", "_rtp", "_rtn", ""};
enum {
    MODE_COUNT = sizeof modes / sizeof *modes,
    MOST_CONVERSIONS = 2 * MODE_COUNT * TYPE_COUNT
};

struct conversion {
    const struct number_type *to;
    bool saturates;
    int mode;
};

static size_t sample_count(void)
{
    return long_run ? 12000 : 1200;
}

static void *make_samples(struct harness *cl, const struct number_type *type)
{
    void *samples = harness_allocate(cl, sample_count() * type->size);
    uint64_t seed = 1;
    for (size_t i = 0; i < sample_count(); i++)
        store_number(type, samples, i,
                     i < special_count(type) ? special_number(type, i) : random_number(type, &seed));
    return samples;
}

static size_t list_conversions(const struct harness *cl, struct conversion *list)
{
    size_t count = 0;
    for (const struct number_type *to = number_types; to < number_types + TYPE_COUNT; to++)
        for (int variant = 0; device_has_type(cl, to) && variant < (to->precision ? 1 : 2) * MODE_COUNT;
             variant++)
            list[count++] = (struct conversion){to, variant >= MODE_COUNT, variant % MODE_COUNT};
    return count;
}

// Returns false if the result is left to the implementation.
static bool convert(const struct conversion *conversion, const struct number_type *from, long double x,
                    long double *result)
{
    const struct number_type *to = conversion->to;
    enum rounding rounding = *modes[conversion->mode] ? conversion->mode
                             : to->precision          ? TO_NEAREST
                                                      : TO_ZERO;
    *result = round_to_type(to, x, rounding);
    if (to->precision || conversion->saturates)
        return true;
    if (from->precision)
        return *result == round_to_integer(x, rounding);
    uint64_t bits = x < 0 ? (uint64_t)(int64_t)x : (uint64_t)x;
    *result = load_number(to, &bits, 0);
    return true;
}

static void check_results(const struct conversion *conversion, const struct number_type *from,
                          const void *samples, const void *results)
{
    for (size_t i = 0; i < sample_count(); i++) {
        long double x = load_number(from, samples, i), result = load_number(conversion->to, results, i),
                    expected;
        if (convert(conversion, from, x, &expected) && !is_same_number(result, expected))
            fail_msg("%s %.21Lg to %s%s%s is %.21Lg, not %.21Lg", from->name, x, conversion->to->name,
                     conversion->saturates ? "_sat" : "", modes[conversion->mode], result, expected);
    }
}

// Runs a kernel that leaves the results of each conversion in a row of 8 bytes for each sample.
static void run_conversions(struct harness *cl, struct als_bytes *source, const struct number_type *from,
                            unsigned width, const struct conversion *list, size_t count)
{
    void *samples = make_samples(cl, from);
    size_t row = 8 * sample_count();
    cl_mem output = harness_buffer(cl, count * row, NULL);
    cl_kernel kernel = build_test_kernel(cl, source);
    harness_set_buffer(kernel, 0, harness_buffer(cl, sample_count() * from->size, samples));
    harness_set_buffer(kernel, 1, output);
    harness_launch_1d(cl, kernel, sample_count() / width, 0);
    char *results = harness_allocate(cl, count * row);
    harness_read(cl, output, count * row, results);
    for (size_t i = 0; i < count; i++)
        check_results(&list[i], from, samples, results + i * row);
}

static void begin_conversions(struct als_bytes *source, const struct harness *cl,
                              const struct number_type *from, unsigned width)
{
    begin_source(source, cl, from, width);
    als_bytes_printf(source,
                     "#define ROW(type, index) (global type *)(rows + index * %zu)\n"
                     "kernel void test(global SCALAR *xs, global ulong *rows)\n"
                     "{\n"
                     "    T x = LOAD(xs);\n",
                     sample_count());
}

static void check_conversions(struct harness *cl, const struct number_type *from, unsigned width)
{
    struct conversion list[MOST_CONVERSIONS];
    size_t count = list_conversions(cl, list);
    struct als_bytes source = {0};
    begin_conversions(&source, cl, from, width);
    for (size_t i = 0; i < count; i++)
        als_bytes_printf(&source, "    STORE(JOIN(V(convert_%s), %s%s)(x), ROW(%s, %zu));\n",
                         list[i].to->name, list[i].saturates ? "_sat" : "", modes[list[i].mode],
                         list[i].to->name, i);
    als_bytes_printf(&source, "}\n");
    run_conversions(cl, &source, from, width, list, count);
}

static void converts_scalars(void **state)
{
    for (int from = 0; from < TYPE_COUNT; from++)
        if ((long_run || from >= ULONG || from == INT) && device_has_type(*state, &number_types[from]))
            check_conversions(*state, &number_types[from], 1);
}

static void converts_vectors(void **state)
{
    for (int from = 0; from < TYPE_COUNT; from++)
        if ((long_run || from == SHORT) && device_has_type(*state, &number_types[from]))
            check_conversions(*state, &number_types[from], 2);
}

static void stores_halves(void **state)
{
    for (int from = FLOAT; from <= DOUBLE && device_has_type(*state, &number_types[from]); from++) {
        for (unsigned width = 1; width <= 3; width += 2) {
            struct conversion list[MODE_COUNT];
            struct als_bytes source = {0};
            begin_conversions(&source, *state, &number_types[from], width);
            for (int mode = 0; mode < MODE_COUNT; mode++) {
                list[mode] = (struct conversion){&number_types[HALF], false, mode};
                als_bytes_printf(&source,
                                 "    JOIN(V(vstore_half), %s)(x, get_global_id(0), ROW(half, %d));\n",
                                 modes[mode], mode);
            }
            als_bytes_printf(&source, "}\n");
            run_conversions(*state, &source, &number_types[from], width, list, MODE_COUNT);
        }
    }
}

static void loads_every_half(void **state)
{
    enum {
        COUNT = 65536
    };
    struct harness *cl = *state;
    uint16_t *halves = harness_allocate(cl, COUNT * sizeof *halves);
    for (size_t i = 0; i < COUNT; i++)
        halves[i] = i;
    const char *source =
        "kernel void test(global half *halves, global float4 *results)\n"
        "{\n"
        "    size_t i = get_global_id(0);\n"
        "    results[i] = (float4)(vloada_half3(i, halves), vload_half(4 * i + 3, halves));\n"
        "}\n";
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, source, ""), "test");
    float *results = harness_allocate(cl, COUNT * sizeof *results);
    cl_mem output = harness_buffer(cl, COUNT * sizeof *results, NULL);
    harness_set_buffer(kernel, 0, harness_buffer(cl, COUNT * sizeof *halves, halves));
    harness_set_buffer(kernel, 1, output);
    harness_launch_1d(cl, kernel, COUNT / 4, 0);
    harness_read(cl, output, COUNT * sizeof *results, results);
    for (size_t i = 0; i < COUNT; i++)
        if (!is_same_number(results[i], load_number(&number_types[HALF], halves, i)))
            fail_msg("the half %#zx is read as %a", i, results[i]);
}

int main(int count, char **arguments)
{
    read_arguments(count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(converts_scalars),
        cmocka_unit_test(converts_vectors),
        cmocka_unit_test(stores_halves),
        cmocka_unit_test(loads_every_half),
    };
    return harness_run(tests);
}
