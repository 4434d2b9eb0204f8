// Calls that are not inlined, and give each work-item its own answer from the same arguments.
#include "harness/harness.h"

enum {
    GROUP = 128,
};

#define SOURCE(statements)                                                                                   \
    "__attribute__((noinline)) uint id(void) { return get_local_id(0); }\n"                                  \
    "__attribute__((noinline)) uint scaled_id(uint factor) { return id() * factor; }\n"                      \
    "kernel void k(global uint *out, uint factor) {\n" statements "}\n"

// Runs one group with a factor of 3, on zeros.
static const cl_uint *run(struct harness *cl, const char *source)
{
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, source, ""), "k");
    cl_uint *out = harness_allocate(cl, GROUP * sizeof *out);
    cl_mem buffer = harness_buffer(cl, GROUP * sizeof *out, NULL);
    harness_set_buffer(kernel, 0, buffer);
    harness_set_value(kernel, 1, cl_uint, 3);
    harness_launch_1d(cl, kernel, GROUP, GROUP);
    harness_read(cl, buffer, GROUP * sizeof *out, out);
    return out;
}

static void each_result_crosses_a_barrier(void **state)
{
    const cl_uint *out = run(*state, SOURCE("    uint own = scaled_id(factor);\n"
                                            "    out[get_local_id(0)] = own;\n"
                                            "    barrier(CLK_GLOBAL_MEM_FENCE);\n"
                                            "    out[get_local_id(0)] += own;\n"));
    for (cl_uint id = 0; id < GROUP; id++)
        assert_int_equal(out[id], 6 * id);
}

static void a_result_is_no_bound_for_the_whole_group(void **state)
{
    const cl_uint *out = run(*state, SOURCE("    barrier(CLK_GLOBAL_MEM_FENCE);\n"
                                            "    if ((uint)get_local_id(0) < scaled_id(factor) / 200 * 200)\n"
                                            "        out[get_local_id(0)] = 1;\n"));
    for (cl_uint id = 0; id < GROUP; id++)
        assert_int_equal(out[id], 3 * id >= 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_result_crosses_a_barrier),
        cmocka_unit_test(a_result_is_no_bound_for_the_whole_group),
    };
    return harness_run(tests);
}
