// The checks on images, samplers and shared virtual memory as kernel arguments.
#include "harness/harness.h"

static cl_mem create_image(struct harness *cl, cl_mem_flags flags, cl_mem_object_type type)
{
    cl_int error;
    cl_mem image = clCreateImage(cl->context, flags, &(cl_image_format){CL_RGBA, CL_FLOAT},
                                 &(cl_image_desc){type, 4, 4, 4}, NULL, &error);
    assert_cl_success(error);
    return image;
}

static cl_int set_handle(cl_kernel kernel, cl_uint index, void *handle)
{
    return clSetKernelArg(kernel, index, sizeof handle, (void *)&handle);
}

static void checks_images_and_samplers(void **state)
{
    struct harness *cl = *state;
    if (!harness_supports(cl, "__opencl_c_images"))
        skip();
    cl_kernel kernel = harness_kernel(
        cl,
        harness_build(
            cl, "kernel void k(read_only image2d_t a, write_only image2d_t b, sampler_t s, global int *p) {}",
            ""),
        "k");
    cl_mem readable = create_image(cl, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D);
    cl_mem writable = create_image(cl, CL_MEM_WRITE_ONLY, CL_MEM_OBJECT_IMAGE2D);
    cl_mem volume = create_image(cl, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE3D);
    cl_sampler sampler = clCreateSampler(cl->context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, NULL);

    assert_cl_error(set_handle(kernel, 0, writable), CL_INVALID_ARG_VALUE);
    assert_cl_error(set_handle(kernel, 1, readable), CL_INVALID_ARG_VALUE);
    assert_cl_error(set_handle(kernel, 0, volume), CL_INVALID_MEM_OBJECT);
    assert_cl_error(set_handle(kernel, 0, harness_buffer(cl, 64, NULL)), CL_INVALID_MEM_OBJECT);
    assert_cl_error(set_handle(kernel, 0, NULL), CL_INVALID_MEM_OBJECT);
    assert_cl_error(set_handle(kernel, 2, readable), CL_INVALID_SAMPLER);
    assert_cl_error(set_handle(kernel, 3, readable), CL_INVALID_MEM_OBJECT);
    assert_cl_error(clSetKernelArg(kernel, 2, 4, &sampler), CL_INVALID_ARG_SIZE);

    assert_cl_success(set_handle(kernel, 0, readable));
    assert_cl_success(set_handle(kernel, 1, writable));
    assert_cl_success(set_handle(kernel, 2, sampler));
    assert_cl_success(set_handle(kernel, 3, NULL));
    assert_cl_success(clReleaseSampler(sampler));
    harness_launch_1d(cl, kernel, 1, 1);
    assert_cl_success(clReleaseMemObject(readable));
    assert_cl_success(clReleaseMemObject(writable));
    assert_cl_success(clReleaseMemObject(volume));
}

static void switches_between_a_pointer_and_a_buffer(void **state)
{
    struct harness *cl = *state;
    cl_int *shared =
        clSVMAlloc(cl->context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof *shared, 0);
    if (!shared)
        skip();
    cl_kernel kernel =
        harness_kernel(cl, harness_build(cl, "kernel void k(global int *p, long n) { *p += n; }", ""), "k");
    assert_cl_error(clSetKernelArgSVMPointer(kernel, 1, shared), CL_INVALID_ARG_VALUE);
    assert_cl_error(clSetKernelArgSVMPointer(kernel, 2, shared), CL_INVALID_ARG_INDEX);
    assert_cl_error(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, 3, (void *)&shared),
                    CL_INVALID_VALUE);
    assert_cl_error(clSetKernelExecInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof shared, (void *)&shared),
                    CL_INVALID_VALUE);
    assert_cl_success(
        clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof shared, (void *)&shared));

    *shared = 0;
    cl_mem buffer = harness_buffer(cl, sizeof(cl_int), NULL);
    harness_set_value(kernel, 1, cl_long, 1);
    harness_set_buffer(kernel, 0, buffer);
    assert_cl_success(clSetKernelArgSVMPointer(kernel, 0, shared));
    harness_launch_1d(cl, kernel, 1, 1);
    harness_set_value(kernel, 1, cl_long, 10);
    harness_set_buffer(kernel, 0, buffer);
    harness_launch_1d(cl, kernel, 1, 1);
    cl_int value;
    harness_read(cl, buffer, sizeof value, &value);
    assert_int_equal(*shared, 1);
    assert_int_equal(value, 10);
    clSVMFree(cl->context, shared);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(checks_images_and_samplers),
        cmocka_unit_test(switches_between_a_pointer_and_a_buffer),
    };
    return harness_run(tests);
}
