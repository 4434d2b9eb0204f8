// A selection of bits under a condition, which AVX-512 has one masked instruction for. LLVM up to 22 gives
// that the wrong truth table for some orders of its operands.
#include "harness/harness.h"

#include "util/bytes.h"

enum {
    ITEMS = 256
};

#define MERGE(a, b) (((a) & 0x0ff0f00fU) | ((b) & ~0x0ff0f00fU))
#define SIGN(a, b) (((a) & 0x7fffffffU) | ((b) & 0x80000000U))

// Each is OpenCL C and C alike, but for SIGN.
#define FORMS(X)                                                                                             \
    X(c ? MERGE(x, y) : x)                                                                                   \
    X(c ? MERGE(x, y) : y)                                                                                   \
    X(c ? x : MERGE(y, x))                                                                                   \
    X(c ? y : MERGE(y, x))                                                                                   \
    X(c ? SIGN(x, y) : x)                                                                                    \
    X(c ? SIGN(x, y) : y)                                                                                    \
    X(c ? SIGN(0x3f800000U, y) : y)                                                                          \
    X(x ^ (c ? (x ^ y) & 0x00ff00f0U : 0))                                                                   \
    X((x & 0xffff00U) | (c ? y & ~0xffff00U : x & ~0xffff00U))

#define TEXT(form) #form,
#define VALUE(form) (form),

static cl_uint input(cl_uint index)
{
    // No float is a NaN, whose bits a device need not keep.
    return ((index + 1) * 2654435761U & ~(1U << 23)) | 1U << 24;
}

static void keep_their_meaning(void **state)
{
    static const char *const forms[] = {FORMS(TEXT)};
    struct harness *cl = *state;
    for (size_t form = 0; form < sizeof forms / sizeof forms[0]; form++) {
        struct als_bytes source = {0};
        als_bytes_printf(&source,
                         "#define MERGE(a, b) (((a) & 0x0ff0f00fU) | ((b) & ~0x0ff0f00fU))\n"
                         "#define SIGN(a, b) as_uint(copysign(as_float(a), as_float(b)))\n"
                         "kernel void k(global uint *p) {\n"
                         "    int i = get_global_id(0);\n"
                         "    uint x = p[i], y = p[i + %d];\n"
                         "    bool c = x * 7 < y;\n"
                         "    p[i] = %s;\n"
                         "}\n",
                         ITEMS, forms[form]);
        cl_kernel kernel = harness_kernel(cl, harness_build(cl, als_bytes_text(&source), ""), "k");
        als_bytes_free(&source);
        cl_uint data[2 * ITEMS];
        for (cl_uint i = 0; i < 2 * ITEMS; i++)
            data[i] = input(i);
        harness_launch_on(cl, kernel, data, sizeof data, ITEMS, 0);
        for (cl_uint i = 0; i < ITEMS; i++) {
            cl_uint x = input(i);
            cl_uint y = input(i + ITEMS);
            bool c = x * 7 < y;
            const cl_uint expected[] = {FORMS(VALUE)};
            if (data[i] != expected[form])
                fail_msg("%s is %#x, not %#x, for %#x and %#x", forms[form], data[i], expected[form], x, y);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(keep_their_meaning)};
    return harness_run(tests);
}
