#include "harness/harness.h"

void harness_read(struct harness *cl, cl_mem buffer, size_t size, void *contents)
{
    assert_cl_success(clEnqueueReadBuffer(cl->queue, buffer, CL_TRUE, 0, size, contents, 0, NULL, NULL));
}

void harness_write(struct harness *cl, cl_mem buffer, size_t size, const void *contents)
{
    assert_cl_success(clEnqueueWriteBuffer(cl->queue, buffer, CL_TRUE, 0, size, contents, 0, NULL, NULL));
}

void harness_set_buffer(cl_kernel kernel, cl_uint index, cl_mem buffer)
{
    assert_cl_success(clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer));
}

void harness_set_local(cl_kernel kernel, cl_uint index, size_t size)
{
    assert_cl_success(clSetKernelArg(kernel, index, size, NULL));
}

void harness_launch(struct harness *cl, cl_kernel kernel, cl_uint dimensions, const size_t *global,
                    const size_t *local)
{
    cl_event event;
    assert_cl_success(
        clEnqueueNDRangeKernel(cl->queue, kernel, dimensions, NULL, global, local, 0, NULL, &event));
    assert_cl_success(clWaitForEvents(1, &event));
    assert_cl_success(clReleaseEvent(event));
}

void harness_launch_1d(struct harness *cl, cl_kernel kernel, size_t global, size_t local)
{
    harness_launch(cl, kernel, 1, &global, local ? &local : NULL);
}

void harness_launch_on(struct harness *cl, cl_kernel kernel, void *data, size_t size, size_t global,
                       size_t local)
{
    cl_mem buffer = harness_buffer(cl, size, data);
    harness_set_buffer(kernel, 0, buffer);
    harness_launch_1d(cl, kernel, global, local);
    harness_read(cl, buffer, size, data);
}
