// Under a drm-shim: once the GPU stops taking work, commands fail, nothing hangs, and the CPU device lives
// on.
#include "faulty_gpu.h"
#include "harness/harness.h"

#include <stdio.h>
#include <unistd.h>

static const char source[] = "kernel void twice(global int *p) { p[get_global_id(0)] *= 2; }";

static char last_message[2000];

static void CL_CALLBACK remember(const char *message, const void *data, size_t size, void *user)
{
    (void)data, (void)size, (void)user;
    snprintf(last_message, sizeof last_message, "%s", message);
}

static void assert_fails(cl_event event)
{
    cl_int status;
    assert_cl_error(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_cl_success(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    assert_cl_error(status, CL_OUT_OF_RESOURCES);
    assert_cl_success(clReleaseEvent(event));
}

static void lose_the_gpu(struct harness *cl)
{
    cl_context context = clCreateContext(NULL, 1, &cl->device, remember, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, cl->device, 0, NULL);
    cl_mem buffer = clCreateBuffer(context, 0, 256, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, (const char *[]){source}, NULL, NULL);
    assert_cl_success(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "twice", NULL);
    harness_set_buffer(kernel, 0, buffer);

    refuse_submissions();
    cl_event event;
    for (int attempt = 0; attempt < 2; attempt++) {
        assert_cl_success(
            clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){64}, NULL, 0, NULL, &event));
        assert_fails(event);
        assert_contains(last_message, "is lost: ");
    }
    char bytes[256];
    assert_cl_success(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof bytes, bytes, 0, NULL, &event));
    assert_fails(event);
    assert_cl_success(clEnqueueFillBuffer(queue, buffer, "", 1, 0, sizeof bytes, 0, NULL, NULL));
    assert_cl_error(clFinish(queue), CL_OUT_OF_RESOURCES);

    cl_int status;
    assert_contains(harness_build_log(cl, harness_try_build(cl, source, "", &status)), "is lost: ");
    assert_cl_error(status, CL_BUILD_PROGRAM_FAILURE);
    assert_cl_success(clReleaseKernel(kernel));
    assert_cl_success(clReleaseProgram(program));
    assert_cl_success(clReleaseMemObject(buffer));
    assert_cl_success(clReleaseCommandQueue(queue));
    assert_cl_success(clReleaseContext(context));
}

// The GPU is the first device.
static void costs_only_that_device(void **state)
{
    struct harness *cl = *state;
    cl_device_type type;
    assert_cl_success(clGetDeviceInfo(cl->device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    if (type & CL_DEVICE_TYPE_GPU) {
        lose_the_gpu(cl);
        return;
    }
    assert_contains(last_message, "is lost: ");
    cl_int value = 21;
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, source, ""), "twice");
    cl_mem buffer = harness_buffer(cl, sizeof value, &value);
    harness_set_buffer(kernel, 0, buffer);
    harness_launch_1d(cl, kernel, 1, 0);
    harness_read(cl, buffer, sizeof value, &value);
    assert_int_equal(value, 42);
}

int main(void)
{
    alarm(120);
    const struct CMUnitTest tests[] = {cmocka_unit_test(costs_only_that_device)};
    return harness_run(tests);
}
