// Kernel objects, their arguments and their queries.
#include "harness/harness.h"

static const char source[] =
    "typedef struct { char tag; long wide; short last[3]; } record;\n"
    "kernel void values(global long *out, char a, float3 b, record c, ushort d, long16 e, constant int *f)\n"
    "{\n"
    "    out[0] = a; out[1] = b.z; out[2] = c.tag; out[3] = c.wide; out[4] = c.last[2];\n"
    "    out[5] = d; out[6] = e.sf; out[7] = f ? *f : -1;\n"
    "}\n"
    "kernel __attribute__((reqd_work_group_size(4, 2, 1)))\n"
    "void shared(global const volatile uint *restrict in, local float4 *scratch, global uint *out)\n"
    "{\n"
    "    local uint own[100];\n"
    "    own[get_local_id(0)] = *in;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    *out = own[*in];\n"
    "}\n";

struct record {
    cl_char tag;
    cl_long wide;
    cl_short last[3];
};

static cl_kernel kernel_named(struct harness *cl, const char *name)
{
    return harness_kernel(cl, harness_build(cl, source, "-cl-kernel-arg-info"), name);
}

static void set_values(cl_kernel kernel, cl_mem out, cl_mem constants)
{
    harness_set_buffer(kernel, 0, out);
    harness_set_value(kernel, 1, cl_char, -3);
    harness_set_value(kernel, 2, cl_float3, {{1, 2, 3}});
    harness_set_value(kernel, 3, struct record, {4, 1L << 40, {5, 6, 7}});
    harness_set_value(kernel, 4, cl_ushort, 65535);
    harness_set_value(kernel, 5, cl_long16, {.s[15] = 9});
    harness_set_buffer(kernel, 6, constants);
}

static void assert_outputs(struct harness *cl, cl_kernel kernel, cl_mem out, cl_long first, cl_long last)
{
    const cl_long expected[] = {first, 3, 4, 1L << 40, 7, 65535, 9, last};
    cl_long actual[8];
    harness_launch_1d(cl, kernel, 1, 1);
    harness_read(cl, out, sizeof actual, actual);
    assert_memory_equal(actual, expected, sizeof expected);
}

static void passes_every_kind_of_value(void **state)
{
    struct harness *cl = *state;
    cl_kernel kernel = kernel_named(cl, "values");
    cl_mem out = harness_buffer(cl, 8 * sizeof(cl_long), NULL);
    set_values(kernel, out, harness_buffer(cl, sizeof(cl_int), &(cl_int){11}));
    assert_outputs(cl, kernel, out, -3, 11);
    harness_set_buffer(kernel, 6, NULL);
    assert_outputs(cl, kernel, out, -3, -1);
}

static void keeps_an_argument_after_a_bad_call(void **state)
{
    struct harness *cl = *state;
    cl_kernel kernel = kernel_named(cl, "values");
    cl_mem out = harness_buffer(cl, 8 * sizeof(cl_long), NULL);
    set_values(kernel, out, NULL);
    const cl_long number = 12345;
    assert_cl_error(clSetKernelArg((cl_kernel)out, 0, sizeof out, &out), CL_INVALID_KERNEL);
    assert_cl_error(clSetKernelArg(kernel, 7, sizeof out, &out), CL_INVALID_ARG_INDEX);
    assert_cl_error(clSetKernelArg(kernel, 0, 4, &out), CL_INVALID_ARG_SIZE);
    assert_cl_error(clSetKernelArg(kernel, 0, sizeof out, &number), CL_INVALID_MEM_OBJECT);
    assert_cl_error(clSetKernelArg(kernel, 0, sizeof out, &cl->queue), CL_INVALID_MEM_OBJECT);
    assert_cl_error(clSetKernelArg(kernel, 1, 4, &number), CL_INVALID_ARG_SIZE);
    assert_cl_error(clSetKernelArg(kernel, 1, 1, NULL), CL_INVALID_ARG_VALUE);

    cl_context other = clCreateContext(NULL, 1, &cl->device, NULL, NULL, NULL);
    cl_mem foreign = clCreateBuffer(other, 0, 64, NULL, NULL);
    assert_cl_error(clSetKernelArg(kernel, 0, sizeof foreign, &foreign), CL_INVALID_CONTEXT);
    assert_cl_success(clReleaseMemObject(foreign));
    assert_cl_success(clReleaseContext(other));
    assert_outputs(cl, kernel, out, -3, -1);

    cl_kernel with_local = kernel_named(cl, "shared");
    assert_cl_error(clSetKernelArg(with_local, 1, 0, NULL), CL_INVALID_ARG_SIZE);
    assert_cl_error(clSetKernelArg(with_local, 1, sizeof number, &number), CL_INVALID_ARG_VALUE);
}

static void clones_the_arguments(void **state)
{
    struct harness *cl = *state;
    cl_kernel kernel = kernel_named(cl, "values");
    cl_mem out = harness_buffer(cl, 8 * sizeof(cl_long), NULL);
    set_values(kernel, out, NULL);
    cl_int error;
    cl_kernel clone = clCloneKernel(kernel, &error);
    assert_cl_success(error);
    harness_set_value(kernel, 1, cl_char, 20);
    assert_outputs(cl, clone, out, -3, -1);
    assert_outputs(cl, kernel, out, 20, -1);
    assert_cl_success(clReleaseKernel(clone));
    assert_cl_error(clReleaseKernel(clone), CL_INVALID_KERNEL);
}

static void lists_the_kernels(void **state)
{
    struct harness *cl = *state;
    cl_program program = harness_build(cl, source, "-cl-kernel-arg-info");
    char text[64];
    assert_cl_success(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof text, text, NULL));
    assert_string_equal(text, "values;shared");
    cl_int error;
    assert_null(clCreateKernel(program, "value", &error));
    assert_cl_error(error, CL_INVALID_KERNEL_NAME);

    cl_kernel kernels[2];
    cl_uint count;
    assert_cl_error(clCreateKernelsInProgram(program, 1, kernels, &count), CL_INVALID_VALUE);
    assert_cl_success(clCreateKernelsInProgram(program, 2, kernels, &count));
    assert_int_equal(count, 2);
    assert_cl_success(clGetKernelInfo(kernels[1], CL_KERNEL_FUNCTION_NAME, sizeof text, text, NULL));
    assert_string_equal(text, "shared");
    assert_cl_success(clGetKernelInfo(kernels[1], CL_KERNEL_ATTRIBUTES, sizeof text, text, NULL));
    assert_contains(text, "reqd_work_group_size(4,");
    assert_cl_success(clGetKernelInfo(kernels[0], CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    assert_int_equal(count, 7);
    assert_cl_error(clGetKernelInfo(kernels[0], CL_KERNEL_FUNCTION_NAME, 6, text, NULL), CL_INVALID_VALUE);
    assert_cl_success(clReleaseKernel(kernels[0]));
    assert_cl_success(clReleaseKernel(kernels[1]));
    // No call above has left a kernel attached.
    assert_cl_success(clBuildProgram(program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
}

static void describes_arguments(void **state)
{
    cl_kernel kernel = kernel_named(*state, "shared");
    char text[16];
    cl_kernel_arg_address_qualifier space;
    cl_kernel_arg_type_qualifier qualifiers;
    assert_cl_success(clGetKernelArgInfo(kernel, 1, CL_KERNEL_ARG_NAME, sizeof text, text, NULL));
    assert_string_equal(text, "scratch");
    assert_cl_success(clGetKernelArgInfo(kernel, 1, CL_KERNEL_ARG_TYPE_NAME, sizeof text, text, NULL));
    assert_string_equal(text, "float4*");
    assert_cl_success(
        clGetKernelArgInfo(kernel, 1, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL));
    assert_int_equal(space, CL_KERNEL_ARG_ADDRESS_LOCAL);
    assert_cl_success(
        clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers, NULL));
    assert_int_equal(qualifiers,
                     CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_VOLATILE | CL_KERNEL_ARG_TYPE_RESTRICT);
    assert_cl_error(clGetKernelArgInfo(kernel, 3, CL_KERNEL_ARG_NAME, sizeof text, text, NULL),
                    CL_INVALID_ARG_INDEX);
}

static void describes_work_groups(void **state)
{
    struct harness *cl = *state;
    cl_kernel kernel = kernel_named(cl, "shared");
    size_t sizes[3];
    assert_cl_success(
        clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof sizes, sizes, NULL));
    assert_memory_equal(sizes, ((size_t[]){4, 2, 1}), sizeof sizes);
    assert_cl_success(
        clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_WORK_GROUP_SIZE, sizeof sizes, sizes, NULL));
    assert_int_equal(sizes[0], 8);
    assert_cl_error(
        clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_GLOBAL_WORK_SIZE, sizeof sizes, sizes, NULL),
        CL_INVALID_VALUE);

    cl_ulong before, after;
    assert_cl_success(
        clGetKernelWorkGroupInfo(kernel, cl->device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof before, &before, NULL));
    assert_true(before >= 400);
    harness_set_local(kernel, 1, 160);
    assert_cl_success(
        clGetKernelWorkGroupInfo(kernel, cl->device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof after, &after, NULL));
    assert_int_equal(after, before + 160);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_every_kind_of_value), cmocka_unit_test(keeps_an_argument_after_a_bad_call),
        cmocka_unit_test(clones_the_arguments),       cmocka_unit_test(lists_the_kernels),
        cmocka_unit_test(describes_arguments),        cmocka_unit_test(describes_work_groups),
    };
    return harness_run(tests);
}
