// A kernel that one of Mesa's drivers cannot take fails its build, with the reason. Runs under the shims too.
#include "harness/harness.h"

#include <stdio.h>
#include <string.h>

static void assert_refused(struct harness *cl, const char *source, const char *options, const char *reason)
{
    cl_int status;
    const char *log = harness_build_log(cl, harness_try_build(cl, source, options, &status));
    assert_cl_error(status, CL_BUILD_PROGRAM_FAILURE);
    assert_contains(log, "error: kernel 'greedy' cannot run on ");
    assert_contains(log, reason);
}

static bool is_llvmpipe(const struct harness *cl)
{
    char name[256];
    assert_cl_success(clGetDeviceInfo(cl->device, CL_DEVICE_NAME, sizeof name, name, NULL));
    return strstr(name, "llvmpipe") != NULL;
}

static const char table_source[] = "kernel void greedy(global int *p) {\n"
                                   "    SPACE int table[COUNT];\n"
                                   "    for (int i = 0; i < COUNT; i++) table[i] = p[i];\n"
                                   "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                   "    p[0] = table[p[1]];\n"
                                   "}\n";

static void too_much_private_memory(void **state)
{
    assert_refused(*state, table_source, "-DSPACE=private -DCOUNT=100000", "400000 bytes of private memory");
    harness_build(*state, table_source, "-DSPACE=private -DCOUNT=300");
}

static void too_much_local_memory(void **state)
{
    if (is_llvmpipe(*state))
        skip(); // its launches fail instead, as the CPU's do
    assert_refused(*state, table_source, "-DSPACE=local -DCOUNT=100000", "400000 bytes of local memory");
    harness_build(*state, table_source, "-DSPACE=local -DCOUNT=8000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(too_much_private_memory),
        cmocka_unit_test(too_much_local_memory),
    };
    return harness_run(tests);
}
