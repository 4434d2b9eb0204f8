// Variables that ask for more alignment than any type has.
#include "harness/harness.h"

enum {
    ITEMS = 96,
    GROUP = 48,
};

// The host tests the addresses, since the compiler would take their alignment for granted.
static const char source[] = "#define ALIGNED __attribute__((aligned(1024)))\n"
                             "constant int table[3] ALIGNED = {1, 2, 3};\n"
                             "kernel void k(global ulong *out, uint zero) {\n"
                             "    local char before;\n"
                             "    local int shared[3] ALIGNED;\n"
                             "    int own[3] ALIGNED;\n"
                             "    uint id = get_local_id(0);\n"
                             "    own[zero] = id;\n"
                             "    if (id == 0) {\n"
                             "        before = 10;\n"
                             "        shared[zero] = 20;\n"
                             "    }\n"
                             "    WAIT;\n"
                             "    out += 4 * get_global_id(0);\n"
                             "    out[0] = (uintptr_t)own;\n"
                             "    out[1] = (uintptr_t)shared;\n"
                             "    out[2] = (uintptr_t)table;\n"
                             "    out[3] = own[2 * zero] + table[zero] + SUM;\n"
                             "}\n";

static void check(struct harness *cl, const char *options, cl_uint sum)
{
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, source, options), "k");
    cl_ulong out[ITEMS][4];
    cl_mem buffer = harness_buffer(cl, sizeof out, NULL);
    harness_set_buffer(kernel, 0, buffer);
    harness_set_value(kernel, 1, cl_uint, 0);
    harness_launch_1d(cl, kernel, ITEMS, GROUP);
    harness_read(cl, buffer, sizeof out, out);
    cl_ulong kept = harness_runs_on_host(cl) ? 1024 : 128;
    for (cl_uint item = 0; item < ITEMS; item++) {
        assert_int_equal(out[item][0] % 1024, 0);
        assert_int_equal(out[item][1] % kept, 0);
        assert_int_equal(out[item][2] % kept, 0);
        assert_int_equal(out[item][3], (item % GROUP) + 1 + sum);
    }
}

static void without_a_barrier(void **state)
{
    check(*state, "-DWAIT= -DSUM=0", 0);
}

static void across_a_barrier(void **state)
{
    check(*state, "-DWAIT=barrier(CLK_LOCAL_MEM_FENCE) -DSUM=before+shared[2*zero]", 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(without_a_barrier),
                                       cmocka_unit_test(across_a_barrier)};
    return harness_run(tests);
}
