// llvmpipe gets the stores of a kernel that has very many as calls.
#include "harness/harness.h"

#include <stdio.h>

enum {
    ITEMS = 21,
    STORES = 512,
};

static const char source[] = "#define ONE(n) out[n] = in[(n) % 7] + (T)(item + (n) % 50);\n"
                             "#define X8(f, n) f(n * 8) f((n * 8 + 1)) f((n * 8 + 2)) f((n * 8 + 3)) \\\n"
                             "    f((n * 8 + 4)) f((n * 8 + 5)) f((n * 8 + 6)) f((n * 8 + 7))\n"
                             "#define Y8(f, n) X8(f, n * 8) X8(f, (n * 8 + 1)) X8(f, (n * 8 + 2)) \\\n"
                             "    X8(f, (n * 8 + 3)) X8(f, (n * 8 + 4)) X8(f, (n * 8 + 5)) \\\n"
                             "    X8(f, (n * 8 + 6)) X8(f, (n * 8 + 7))\n"
                             "kernel void fill(global T *out, global T *in) {\n"
                             "    int item = get_global_id(0);\n"
                             "    out += item * 512;\n"
                             "    Y8(ONE, 0) Y8(ONE, 1) Y8(ONE, 2) Y8(ONE, 3)\n"
                             "    if (item % 3) { Y8(ONE, 4) Y8(ONE, 5) Y8(ONE, 6) Y8(ONE, 7) }\n"
                             "}\n";

static void run(struct harness *cl, const char *type, size_t size, const void *in, void *out)
{
    char options[32];
    snprintf(options, sizeof options, "-DT=%s", type);
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, source, options), "fill");
    cl_mem buffer = harness_buffer(cl, size * ITEMS * STORES, NULL);
    harness_set_buffer(kernel, 0, buffer);
    harness_set_buffer(kernel, 1, harness_buffer(cl, 7 * size, in));
    harness_launch_1d(cl, kernel, ITEMS, 0);
    harness_read(cl, buffer, size * ITEMS * STORES, out);
}

#define DEFINE_TEST(type, base)                                                                              \
    static void stores_##type(void **state)                                                                  \
    {                                                                                                        \
        static cl_##type out[ITEMS][STORES];                                                                 \
        cl_##type in[7];                                                                                     \
        for (int i = 0; i < 7; i++)                                                                          \
            in[i] = (cl_##type)((base) + (3 * i));                                                           \
        run(*state, #type, sizeof *in, in, out);                                                             \
        for (int item = 0; item < ITEMS; item++) {                                                           \
            for (int i = 0; i < STORES; i++) {                                                               \
                cl_##type sum = (cl_##type)(in[i % 7] + (cl_##type)(item + (i % 50)));                       \
                assert_true(out[item][i] == (i < STORES / 2 || item % 3 ? sum : 0));                         \
            }                                                                                                \
        }                                                                                                    \
    }

DEFINE_TEST(uchar, 130)
DEFINE_TEST(short, -30000)
DEFINE_TEST(float, 0.5)
DEFINE_TEST(long, -0x123456789abc)
DEFINE_TEST(double, 1e15)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stores_uchar), cmocka_unit_test(stores_short),  cmocka_unit_test(stores_float),
        cmocka_unit_test(stores_long),  cmocka_unit_test(stores_double),
    };
    return harness_run(tests);
}
