// What only a real GPU can show of queues: time, overlap, migration, faults and a full memory.
#include "harness/shorthands.h"
#include "nvidia/session.h"

#include <stdlib.h>

static const char source[] = "kernel void linger(ulong nanoseconds) {\n"
                             "    ulong start, now;\n"
                             "    asm volatile(\"mov.u64 %0, %%globaltimer;\" : \"=l\"(start));\n"
                             "    do asm volatile(\"mov.u64 %0, %%globaltimer;\" : \"=l\"(now));\n"
                             "    while (now - start < nanoseconds);\n"
                             "}\n"
                             "kernel void stray(ulong address) { *(global int *)address = 1; }\n";

static cl_kernel make_kernel(struct harness *cl, const char *name)
{
    return harness_kernel(cl, harness_build(cl, source, ""), name);
}

static cl_event start(struct harness *cl, cl_kernel kernel, cl_ulong argument)
{
    cl_event event;
    harness_set_value(kernel, 0, cl_ulong, argument);
    assert_cl_success(
        clEnqueueNDRangeKernel(cl->queue, kernel, 1, NULL, (size_t[]){1}, NULL, 0, NULL, &event));
    return event;
}

static cl_ulong time_of(cl_event event, cl_profiling_info moment)
{
    return QUERY(clGetEventProfilingInfo, event, moment, cl_ulong);
}

// The first of them also has its code made, which is no part of its time.
static void events_have_the_gpus_times(void)
{
    struct harness *cl = open_session();
    cl_kernel kernel = make_kernel(cl, "linger");
    const cl_ulong lengths[] = {2000000, 300000, 150000000, 1000000};
    cl_event events[4];
    for (int i = 0; i < 4; i++)
        events[i] = start(cl, kernel, lengths[i]);
    assert_cl_success(clFinish(cl->queue));
    for (int i = 0; i < 4; i++) {
        cl_ulong begun = time_of(events[i], CL_PROFILING_COMMAND_START);
        assert_in_range(time_of(events[i], CL_PROFILING_COMMAND_END) - begun, lengths[i] - 5000,
                        lengths[i] + 500000);
        assert_true(i == 0 || begun >= time_of(events[i - 1], CL_PROFILING_COMMAND_END));
    }
}

static void long_waits_sleep(void)
{
    struct harness *cl = open_session();
    cl_kernel kernel = make_kernel(cl, "linger");
    cl_mem buffer = harness_buffer(cl, 4, NULL);
    start(cl, kernel, 0);
    harness_read(cl, buffer, 4, (char[4]){0});
    for (cl_ulong length = 5000000; length <= 500000000; length *= 10) {
        double wall = wall_seconds(), processor = processor_seconds();
        for (cl_ulong spent = 0; spent < 250000000; spent += length) {
            start(cl, kernel, length);
            assert_cl_success(clFinish(cl->queue));
            start(cl, kernel, length);
            harness_read(cl, buffer, 4, (char[4]){0});
        }
        double share = (processor_seconds() - processor) / (wall_seconds() - wall);
        print_message("waits of %.0f ms take %.1f%% of a processor\n", (double)length / 1e6, 100 * share);
        assert_true(share < 0.25);
    }
}

static void copies_overlap_another_queues_kernel(void)
{
    enum {
        SIZE = 32 << 20
    };
    struct harness *cl = open_session(), copier = *cl;
    copier.queue = clCreateCommandQueue(cl->context, cl->device, 0, NULL);
    cl_event event = start(cl, make_kernel(cl, "linger"), 1000000000);
    cl_mem buffer = clCreateBuffer(cl->context, 0, SIZE, NULL, NULL);
    char *sent = harness_allocate(cl, SIZE), *back = harness_allocate(cl, SIZE);
    sent[SIZE - 1] = 1;
    harness_write(&copier, buffer, SIZE, sent);
    harness_read(&copier, buffer, SIZE, back);
    assert_cl_success(clReleaseMemObject(buffer));
    assert_true(status_of(event) > CL_COMPLETE);
    assert_int_equal(back[SIZE - 1], 1);
    assert_cl_success(clFinish(cl->queue));
}

static void buffers_migrate_between_the_gpu_and_the_cpu(void)
{
    enum {
        COUNT = 100000
    };
    setenv("ALSIKE_DEVICES", "nvidia,cpu", true);
    cl_device_id devices[2];
    assert_cl_success(clGetDeviceIDs(harness_platform(), CL_DEVICE_TYPE_GPU, 1, &devices[0], NULL));
    assert_cl_success(clGetDeviceIDs(harness_platform(), CL_DEVICE_TYPE_CPU, 1, &devices[1], NULL));
    cl_context context = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);
    const char *text = "kernel void k(global uint *p) { size_t i = get_global_id(0); p[i] = p[i] * 3 + i; }";
    cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
    assert_cl_success(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    static cl_uint values[COUNT];
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    harness_set_buffer(kernel, 0, buffer);
    cl_command_queue queues[] = {clCreateCommandQueue(context, devices[0], 0, NULL),
                                 clCreateCommandQueue(context, devices[1], 0, NULL)};
    cl_event events[5];
    for (int i = 0; i < 5; i++)
        assert_cl_success(clEnqueueNDRangeKernel(queues[i % 2], kernel, 1, NULL, (size_t[]){COUNT}, NULL,
                                                 i > 0, i > 0 ? &events[i - 1] : NULL, &events[i]));
    assert_cl_success(
        clEnqueueReadBuffer(queues[1], buffer, CL_TRUE, 0, sizeof values, values, 1, &events[4], NULL));
    for (cl_uint i = 0; i < COUNT; i++)
        assert_int_equal(values[i], i * (81 + 27 + 9 + 3 + 1));
}

static void a_fault_is_an_error_with_a_message(void)
{
    struct harness *cl = open_session();
    cl_kernel kernel = make_kernel(cl, "stray");
    start(cl, kernel, 16);
    assert_cl_error(clFinish(cl->queue), CL_OUT_OF_RESOURCES);
    print_message("%s", session_reports());
    assert_contains(session_reports(), "CUDA_ERROR_ILLEGAL_ADDRESS");
    assert_contains(session_reports(), "kernel stray");
    start(cl, kernel, 16);
    assert_cl_error(clFinish(cl->queue), CL_OUT_OF_RESOURCES);
    assert_cl_success(clReleaseCommandQueue(cl->queue));
}

static void a_full_memory_is_an_error_that_passes(void)
{
    struct harness *cl = open_session();
    cl_ulong size;
    assert_cl_success(clGetDeviceInfo(cl->device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof size, &size, NULL));
    cl_mem buffers[8];
    size_t count = 0;
    cl_int status = CL_SUCCESS;
    for (; status == CL_SUCCESS && count < 8; count++) {
        buffers[count] = clCreateBuffer(cl->context, 0, size, NULL, NULL);
        status = clEnqueueWriteBuffer(cl->queue, buffers[count], CL_TRUE, size - 1, 1, "a", 0, NULL, NULL);
    }
    assert_cl_error(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    assert_contains(session_reports(), "memory");
    assert_cl_success(clReleaseMemObject(buffers[0]));
    assert_cl_success(
        clEnqueueWriteBuffer(cl->queue, buffers[count - 1], CL_TRUE, size - 1, 1, "a", 0, NULL, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_in_process(events_have_the_gpus_times),
        test_in_process(long_waits_sleep),
        test_in_process(copies_overlap_another_queues_kernel),
        test_in_process(buffers_migrate_between_the_gpu_and_the_cpu),
        test_in_process(a_fault_is_an_error_with_a_message),
        test_in_process(a_full_memory_is_an_error_that_passes),
    };
    cmocka_set_test_filter(getenv("TEST_FILTER"));
    return cmocka_run_group_tests(tests, NULL, NULL);
}
