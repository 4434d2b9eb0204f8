// Making and building programs, from good and bad source and binaries.
#include "program_steps.h"

#include <pthread.h>
#include <string.h>

static const char store_value[] = "kernel void k(global int *p) { *p = VALUE; }";

static void joins_the_strings(void **state)
{
    struct harness *cl = *state;
    const char *strings[] = {"kernel void k(global int *p)", " { *p = VALUE;ignored", " }"};
    const size_t lengths[] = {0, 14, 3};
    cl_int error;
    cl_program program = clCreateProgramWithSource(cl->context, 3, strings, lengths, &error);
    assert_cl_success(error);
    char source[sizeof store_value];
    assert_cl_success(clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof source, source, NULL));
    assert_string_equal(source, store_value);

    size_t size = 1;
    assert_int_equal(build_number(cl, program, CL_PROGRAM_BUILD_STATUS), CL_BUILD_NONE);
    assert_int_equal(build_number(cl, program, CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_NONE);
    assert_cl_success(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    assert_int_equal(size, 0);
    assert_cl_error(clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof size, &size, NULL),
                    CL_INVALID_PROGRAM_EXECUTABLE);
    assert_null(clCreateKernel(program, "k", &error));
    assert_cl_error(error, CL_INVALID_PROGRAM_EXECUTABLE);
    assert_cl_success(clReleaseProgram(program));

    strings[1] = NULL;
    assert_null(clCreateProgramWithSource(cl->context, 3, strings, NULL, &error));
    assert_cl_error(error, CL_INVALID_VALUE);
    assert_null(clCreateProgramWithSource((cl_context)cl->queue, 1, strings, NULL, &error));
    assert_cl_error(error, CL_INVALID_CONTEXT);
}

static void rebuilds_only_without_kernels(void **state)
{
    struct harness *cl = *state;
    cl_program program = harness_build(cl, store_value, "-DVALUE=1");
    assert_string_equal(harness_build_log(cl, program), "");
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    assert_cl_error(clBuildProgram(program, 0, NULL, "-DVALUE=2", NULL, NULL), CL_INVALID_OPERATION);
    assert_cl_success(clReleaseKernel(kernel));
    assert_int_equal(result_of(cl, program), 1);

    assert_cl_error(clBuildProgram(program, 0, NULL, "", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    assert_int_equal(build_number(cl, program, CL_PROGRAM_BUILD_STATUS), CL_BUILD_ERROR);
    assert_int_equal(build_number(cl, program, CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_NONE);

    assert_cl_success(clBuildProgram(program, 1, &cl->device, "-DVALUE=2", NULL, NULL));
    assert_string_equal(harness_build_log(cl, program), "");
    char options[16];
    assert_cl_success(
        clGetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_OPTIONS, sizeof options, options, NULL));
    assert_string_equal(options, "-DVALUE=2");
    assert_int_equal(result_of(cl, program), 2);
}

static void explains_bad_input(void **state)
{
    struct harness *cl = *state;
    static const struct {
        const char *source, *options;
        cl_int error;
        const char *log;
    } cases[] = {
        {store_value, "-DVALUE=1 -no-such-option", CL_INVALID_BUILD_OPTIONS, "-no-such-option"},
        {store_value, "-DVALUE=1 -cl-std=CL9.9", CL_INVALID_BUILD_OPTIONS, "CL9.9"},
        {"kernel void k(void)\n{\n  wrong;\n}", "", CL_BUILD_PROGRAM_FAILURE, ":3:3"},
        {"int absent(void); kernel void k(global int *p) { *p = absent(); }", "", CL_BUILD_PROGRAM_FAILURE,
         "absent"},
        {"int again(int n) { return n < 2 ? n : again(n - 1) + again(n - 2); }"
         "kernel void k(global int *p) { *p = again(*p); }",
         "", CL_BUILD_PROGRAM_FAILURE, "again"},
        {"\x7f\x45\x4c\x46\xff\xfe\x01", "", CL_BUILD_PROGRAM_FAILURE, "error"},
    };
    for (size_t index = 0; index < sizeof cases / sizeof cases[0]; index++) {
        cl_int error;
        cl_program program = harness_try_build(cl, cases[index].source, cases[index].options, &error);
        assert_cl_error(error, cases[index].error);
        assert_contains(harness_build_log(cl, program), cases[index].log);
        assert_int_equal(build_number(cl, program, CL_PROGRAM_BUILD_STATUS), CL_BUILD_ERROR);
    }
}

static void takes_text_from_any_editor(void **state)
{
    struct harness *cl = *state;
    cl_program program =
        harness_build(cl,
                      "\xef\xbb\xbf// größe, 大小\r\n/* Latin-1: \xe9 */\r\n"
                      "#define SUM(a, b) \\\r\n    ((a) + (b))\r\n"
                      "kernel void k(global int *p)\r\n{\r\n    *p = SUM(__LINE__, 10);\r\n}\r\n",
                      "");
    assert_string_equal(harness_build_log(cl, program), "");
    assert_int_equal(result_of(cl, program), 17);
}

static void builds_a_program_without_kernels(void **state)
{
    struct harness *cl = *state;
    cl_program program = harness_build(cl, "", "");
    char names[4] = "x";
    cl_uint count = 1;
    assert_cl_success(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL));
    assert_string_equal(names, "");
    assert_cl_success(clCreateKernelsInProgram(program, 0, NULL, &count));
    assert_int_equal(count, 0);
}

struct notice {
    struct harness *cl;
    int calls;
    cl_build_status status;
};

static void CL_CALLBACK take_notice(cl_program program, void *user_data)
{
    struct notice *notice = user_data;
    notice->calls++;
    notice->status = build_number(notice->cl, program, CL_PROGRAM_BUILD_STATUS);
}

static void calls_back_after_success_and_failure(void **state)
{
    struct harness *cl = *state;
    struct notice notice = {cl};
    cl_program program = from_source(cl, store_value);
    assert_cl_error(clBuildProgram(program, 0, NULL, "", NULL, &notice), CL_INVALID_VALUE);
    assert_cl_error(clBuildProgram(program, 1, NULL, "", take_notice, &notice), CL_INVALID_VALUE);
    assert_cl_error(clBuildProgram(program, 1, (cl_device_id *)&cl->context, "", take_notice, &notice),
                    CL_INVALID_DEVICE);
    assert_int_equal(notice.calls, 0);
    assert_cl_error(clBuildProgram(program, 0, NULL, NULL, take_notice, &notice), CL_BUILD_PROGRAM_FAILURE);
    assert_int_equal(notice.status, CL_BUILD_ERROR);
    assert_cl_success(clBuildProgram(program, 0, NULL, "-DVALUE=1", take_notice, &notice));
    assert_int_equal(notice.status, CL_BUILD_SUCCESS);
    assert_int_equal(notice.calls, 2);
    assert_cl_success(clReleaseProgram(program));
}

static void reloads_a_binary(void **state)
{
    struct harness *cl = *state;
    cl_program original = harness_build(cl, store_value, "-DVALUE=1");
    cl_program loaded = through_binary(cl, original);
    assert_int_equal(build_number(cl, loaded, CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    assert_int_equal(result_of(cl, loaded), 1);
    assert_cl_error(clCompileProgram(loaded, 0, NULL, "", 0, NULL, NULL, NULL, NULL), CL_INVALID_OPERATION);
    assert_cl_success(clBuildProgram(loaded, 0, NULL, NULL, NULL, NULL));
    assert_string_equal(harness_build_log(cl, loaded), "");
    assert_int_equal(result_of(cl, loaded), 1);

    size_t size, size_again;
    const unsigned char *binary = binary_of(cl, original, &size);
    const unsigned char *again = binary_of(cl, loaded, &size_again);
    assert_int_equal(size, size_again);
    assert_memory_equal(binary, again, size);
    assert_cl_success(clReleaseProgram(loaded));
}

static void assert_refused(struct harness *cl, const unsigned char *binary, size_t size, cl_int expected)
{
    cl_int status = CL_SUCCESS;
    cl_int error = CL_SUCCESS;
    assert_null(clCreateProgramWithBinary(cl->context, 1, &cl->device, &size, &binary, &status, &error));
    assert_cl_error(status, expected);
    assert_cl_error(error, expected);
}

static void refuses_damaged_and_foreign_binaries(void **state)
{
    struct harness *cl = *state;
    size_t size;
    unsigned char *binary = binary_of(cl, harness_build(cl, store_value, "-DVALUE=1"), &size);
    assert_refused(cl, binary, 0, CL_INVALID_VALUE);
    assert_refused(cl, NULL, size, CL_INVALID_VALUE);
    for (size_t offset = 0; offset < size; offset += 1 + offset / 64) {
        if (offset)
            assert_refused(cl, binary, offset, CL_INVALID_BINARY);
        binary[offset] ^= 0x10;
        assert_refused(cl, binary, size, CL_INVALID_BINARY);
        binary[offset] ^= 0x10;
    }
    assert_refused(cl, binary, size - 1, CL_INVALID_BINARY);
    assert_refused(cl, (const unsigned char *)store_value, sizeof store_value, CL_INVALID_BINARY);
}

static void gives_each_build_its_own_variables(void **state)
{
    struct harness *cl = *state;
    if (!harness_supports(cl, "__opencl_c_program_scope_global_variables"))
        skip();
    cl_program program = harness_build(
        cl, "global int next = 5, *place = &next; kernel void k(global int *p) { *p = (*place)++; }",
        "-cl-std=CL3.0");
    char names[32];
    assert_cl_success(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL));
    assert_string_equal(names, "k");
    assert_int_equal(result_of(cl, program), 5);
    assert_int_equal(result_of(cl, program), 6);

    cl_program loaded = through_binary(cl, program);
    for (int round = 0; round < 2; round++) {
        assert_cl_success(clBuildProgram(loaded, 0, NULL, NULL, NULL, NULL));
        assert_int_equal(result_of(cl, loaded), 5);
    }
    assert_int_equal(result_of(cl, program), 7);
    assert_cl_success(clReleaseProgram(loaded));
}

static void has_no_built_in_kernels(void **state)
{
    struct harness *cl = *state;
    cl_int error;
    assert_null(clCreateProgramWithBuiltInKernels(cl->context, 1, &cl->device, "copy", &error));
    assert_cl_error(error, CL_INVALID_VALUE);
}

static void builds_for_each_device_apart(void **state)
{
    struct harness *cl = *state;
    cl_device_id devices[2];
    const cl_device_partition_property halves[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0};
    if (clCreateSubDevices(cl->device, halves, 2, devices, NULL) != CL_SUCCESS)
        skip();
    struct harness parts[2] = {*cl, *cl};
    cl_context context = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);
    const char *source = "kernel void k(global int *p) { *p = VALUE; }\n"
                         "#if VALUE == 2\nkernel void extra(void) {}\n#endif";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    for (int index = 0; index < 2; index++) {
        parts[index].device = devices[index];
        assert_int_equal(build_number(&parts[index], program, CL_PROGRAM_BUILD_STATUS), CL_BUILD_NONE);
        assert_cl_success(
            clBuildProgram(program, 1, &devices[index], index ? "-DVALUE=2" : "-DVALUE=1", NULL, NULL));
    }

    cl_int error;
    assert_null(clCreateKernel(program, "extra", &error));
    assert_cl_error(error, CL_INVALID_KERNEL_DEFINITION);
    cl_kernel kernel;
    assert_cl_success(clCreateKernelsInProgram(program, 1, &kernel, NULL));
    cl_mem buffer = clCreateBuffer(context, 0, sizeof(cl_int), NULL, NULL);
    harness_set_buffer(kernel, 0, buffer);
    for (int index = 0; index < 2; index++) {
        cl_int value = 0;
        parts[index].queue = clCreateCommandQueue(context, devices[index], 0, NULL);
        harness_launch_1d(&parts[index], kernel, 1, 1);
        harness_read(&parts[index], buffer, sizeof value, &value);
        assert_int_equal(value, index + 1);
        assert_cl_success(clReleaseCommandQueue(parts[index].queue));
        assert_cl_success(clReleaseDevice(devices[index]));
    }
    assert_cl_success(clReleaseMemObject(buffer));
    assert_cl_success(clReleaseKernel(kernel));
    assert_cl_success(clReleaseProgram(program));
    assert_cl_success(clReleaseContext(context));
}

// Returns NULL if every call gave a result that some order of the threads explains.
static void *build_and_use(void *argument)
{
    cl_program program = argument;
    for (int round = 0; round < 50; round++) {
        cl_int error = clBuildProgram(program, 0, NULL, "-DVALUE=1", NULL, NULL);
        if (error != CL_SUCCESS && error != CL_INVALID_OPERATION)
            return "build";
        size_t size;
        if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) != CL_SUCCESS)
            return "query";
        cl_kernel kernel = clCreateKernel(program, "k", &error);
        if (kernel ? clReleaseKernel(kernel) != CL_SUCCESS : error != CL_INVALID_PROGRAM_EXECUTABLE)
            return "kernel";
    }
    return NULL;
}

static void shares_a_program_between_threads(void **state)
{
    struct harness *cl = *state;
    cl_program program = harness_build(cl, store_value, "-DVALUE=2");
    pthread_t threads[4];
    void *faults[4];
    for (int index = 0; index < 4; index++)
        assert_int_equal(pthread_create(&threads[index], NULL, build_and_use, program), 0);
    for (int index = 0; index < 4; index++)
        pthread_join(threads[index], &faults[index]);
    for (int index = 0; index < 4; index++)
        assert_string_equal(faults[index] ? faults[index] : "", "");
    assert_int_equal(result_of(cl, program), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joins_the_strings),
        cmocka_unit_test(rebuilds_only_without_kernels),
        cmocka_unit_test(explains_bad_input),
        cmocka_unit_test(takes_text_from_any_editor),
        cmocka_unit_test(builds_a_program_without_kernels),
        cmocka_unit_test(calls_back_after_success_and_failure),
        cmocka_unit_test(reloads_a_binary),
        cmocka_unit_test(refuses_damaged_and_foreign_binaries),
        cmocka_unit_test(gives_each_build_its_own_variables),
        cmocka_unit_test(has_no_built_in_kernels),
        cmocka_unit_test(builds_for_each_device_apart),
        cmocka_unit_test(shares_a_program_between_threads),
    };
    return harness_run(tests);
}
