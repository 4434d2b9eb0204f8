// One context with the CPU device and the device that ALSIKE_DEVICES names.
#include "harness/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    COUNT = 1024
};

static struct {
    cl_context context;
    cl_command_queue queues[2];
    cl_program program;
    cl_kernel kernel; // the order of its launches shows in the result
} both;

static int open_both(void **state)
{
    (void)state;
    const char *source = "kernel void step(global uint *p, uint digit) {\n"
                         "    p[get_global_id(0)] = 10 * p[get_global_id(0)] + digit;\n"
                         "}\n";
    cl_device_id devices[2];
    cl_uint count;
    assert_cl_success(clGetDeviceIDs(harness_platform(), CL_DEVICE_TYPE_ALL, 2, devices, &count));
    assert_true(count >= 2);
    both.context = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);
    for (int i = 0; i < 2; i++)
        both.queues[i] = clCreateCommandQueue(both.context, devices[i], 0, NULL);
    both.program = clCreateProgramWithSource(both.context, 1, &source, NULL, NULL);
    assert_cl_success(clBuildProgram(both.program, 0, NULL, "", NULL, NULL));
    both.kernel = clCreateKernel(both.program, "step", NULL);
    return 0;
}

// The event, unless NULL, is waited for; it is then replaced by the launch's.
static void step(int device, cl_mem buffer, size_t count, cl_uint digit, cl_event *event)
{
    harness_set_buffer(both.kernel, 0, buffer);
    harness_set_value(both.kernel, 1, cl_uint, digit);
    cl_event before = *event;
    assert_cl_success(clEnqueueNDRangeKernel(both.queues[device], both.kernel, 1, NULL, &count, NULL,
                                             before != NULL, before ? &before : NULL, event));
    assert_cl_success(clFlush(both.queues[device]));
    assert_true(!before || clReleaseEvent(before) == CL_SUCCESS);
}

static cl_mem count_up(cl_mem_flags flags, cl_uint values[COUNT])
{
    for (cl_uint i = 0; i < COUNT; i++)
        values[i] = i;
    return clCreateBuffer(both.context, flags, COUNT * sizeof *values, values, NULL);
}

static void a_buffer_follows_the_launches(void **state)
{
    (void)state;
    const cl_mem_flags kinds[] = {CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR};
    for (int turn = 0; turn < 4; turn++) {
        cl_uint values[COUNT];
        cl_mem buffer = count_up(kinds[turn / 2], values);
        cl_event event = NULL;
        for (cl_uint digit = 1; digit <= 5; digit++)
            step((turn + digit) % 2, buffer, COUNT, digit, &event);
        cl_command_queue other = both.queues[turn % 2];
        cl_uint *mapped =
            clEnqueueMapBuffer(other, buffer, CL_TRUE, CL_MAP_READ, 0, sizeof values, 1, &event, NULL, NULL);
        assert_non_null(mapped);
        for (cl_uint i = 0; i < COUNT; i++)
            assert_int_equal(mapped[i], (100000 * i) + 12345);
        assert_cl_success(clEnqueueUnmapMemObject(other, buffer, mapped, 0, NULL, NULL));
        assert_cl_success(clFinish(other));
        assert_cl_success(clReleaseEvent(event));
        assert_cl_success(clReleaseMemObject(buffer));
    }
}

static void each_device_writes_its_own_half(void **state)
{
    (void)state;
    cl_uint values[COUNT];
    cl_mem buffer = count_up(CL_MEM_COPY_HOST_PTR, values);
    cl_event events[2] = {NULL, NULL};
    for (int half = 0; half < 2; half++) {
        const cl_buffer_region region = {half * sizeof values / 2, sizeof values / 2};
        cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
        step(half, part, COUNT / 2, 1 + half, &events[half]);
        assert_cl_success(clReleaseMemObject(part));
    }
    assert_cl_success(clWaitForEvents(1, &events[0]));
    step(1, buffer, COUNT, 7, &events[1]);
    assert_cl_success(
        clEnqueueReadBuffer(both.queues[0], buffer, CL_TRUE, 0, sizeof values, values, 2, events, NULL));
    for (cl_uint i = 0; i < COUNT; i++)
        assert_int_equal(values[i], (100 * i) + (i < COUNT / 2 ? 17 : 27));
    for (int half = 0; half < 2; half++)
        assert_cl_success(clReleaseEvent(events[half]));
    assert_cl_success(clReleaseMemObject(buffer));
}

// Mesa's threads stay with the parent, so the child must get an error rather than wait for them.
static void a_forked_child_finds_the_device_lost(void **state)
{
    (void)state;
    cl_device_id device;
    assert_cl_success(clGetCommandQueueInfo(both.queues[1], CL_QUEUE_DEVICE, sizeof device, &device, NULL));
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
        cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
        cl_mem buffer = clCreateBuffer(context, 0, 64, NULL, NULL);
        cl_int status = clEnqueueFillBuffer(queue, buffer, "", 1, 0, 64, 0, NULL, NULL);
        exit(status == CL_SUCCESS && clFinish(queue) == CL_OUT_OF_RESOURCES ? 0 : 1);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

int main(void)
{
    char devices[256];
    const char *named = getenv("ALSIKE_DEVICES");
    snprintf(devices, sizeof devices, "cpu,%s", named ? named : "llvmpipe");
    setenv("ALSIKE_DEVICES", devices, true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_buffer_follows_the_launches),
        cmocka_unit_test(each_device_writes_its_own_half),
        cmocka_unit_test(a_forked_child_finds_the_device_lost),
    };
    return cmocka_run_group_tests(tests, open_both, NULL);
}
