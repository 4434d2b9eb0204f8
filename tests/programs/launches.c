// Enqueueing kernels: what is captured, and which ranges are refused.
#include "program_steps.h"

#include <stdint.h>
#include <stdio.h>
#include <time.h>

static const char source[] =
    "kernel void add(global int *p, int n) { p[get_global_id(0)] += n; }\n"
    "kernel __attribute__((reqd_work_group_size(4, 2, 1)))\n"
    "void fixed(global int *p) { p[get_global_id(1) * 8 + get_global_id(0)] = get_local_size(0); }\n"
    "kernel void scratch(global int *p, local int *a, local int *b) { *a = 1; *b = 2; *p = *a + *b; }\n";

static cl_kernel kernel_named(struct harness *cl, const char *name, cl_mem buffer)
{
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, source, ""), name);
    harness_set_buffer(kernel, 0, buffer);
    return kernel;
}

static cl_int try_range(struct harness *cl, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                        const size_t *global, const size_t *local)
{
    return clEnqueueNDRangeKernel(cl->queue, kernel, dimensions, offset, global, local, 0, NULL, NULL);
}

#define SIZES(...) ((const size_t[]){__VA_ARGS__})

static void outlives_its_kernel_program_and_buffer(void **state)
{
    struct harness *cl = *state;
    cl_program program = from_source(cl, source);
    assert_cl_success(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "add", NULL);
    cl_mem whole = harness_buffer(cl, 4 * sizeof(cl_int), NULL);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 16}, NULL);
    cl_event gate = clCreateUserEvent(cl->context, NULL);
    harness_set_buffer(kernel, 0, part);
    for (size_t index = 0; index < 4; index++) {
        harness_set_value(kernel, 1, cl_int, 10 + (cl_int)index);
        assert_cl_success(
            clEnqueueNDRangeKernel(cl->queue, kernel, 1, &index, SIZES(1), NULL, 1, &gate, NULL));
    }
    assert_cl_success(clReleaseMemObject(part));
    assert_cl_success(clReleaseKernel(kernel));
    assert_cl_success(clBuildProgram(program, 0, NULL, "-Dadd=other", NULL, NULL));
    assert_cl_success(clReleaseProgram(program));

    assert_cl_success(clSetUserEventStatus(gate, CL_COMPLETE));
    cl_int values[4];
    harness_read(cl, whole, sizeof values, values);
    assert_memory_equal(values, ((cl_int[]){10, 11, 12, 13}), sizeof values);
    assert_cl_success(clReleaseEvent(gate));
}

static void refuses_missing_and_released_arguments(void **state)
{
    struct harness *cl = *state;
    cl_mem buffer = clCreateBuffer(cl->context, 0, 64, NULL, NULL);
    cl_kernel kernel = kernel_named(cl, "add", buffer);
    assert_cl_error(clEnqueueTask(cl->queue, kernel, 0, NULL, NULL), CL_INVALID_KERNEL_ARGS);
    harness_set_value(kernel, 1, cl_int, 1);
    assert_cl_error(clEnqueueTask(cl->queue, kernel, 1, NULL, NULL), CL_INVALID_EVENT_WAIT_LIST);
    assert_cl_error(clEnqueueTask(cl->queue, (cl_kernel)buffer, 0, NULL, NULL), CL_INVALID_KERNEL);
    assert_cl_success(clReleaseMemObject(buffer));
    assert_cl_error(clEnqueueTask(cl->queue, kernel, 0, NULL, NULL), CL_INVALID_KERNEL_ARGS);
}

static void refuses_bad_ranges(void **state)
{
    struct harness *cl = *state;
    cl_kernel kernel = kernel_named(cl, "add", harness_buffer(cl, 64, NULL));
    harness_set_value(kernel, 1, cl_int, 1);
    size_t limits[3];
    assert_cl_success(
        clGetDeviceInfo(cl->device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof limits, limits, NULL));
    const size_t big = (size_t)1 << 32;

    assert_cl_error(try_range(cl, kernel, 0, NULL, SIZES(1), NULL), CL_INVALID_WORK_DIMENSION);
    assert_cl_error(try_range(cl, kernel, 4, NULL, SIZES(1, 1, 1, 1), NULL), CL_INVALID_WORK_DIMENSION);
    assert_cl_error(try_range(cl, kernel, 1, SIZES(SIZE_MAX), SIZES(2), NULL), CL_INVALID_GLOBAL_OFFSET);
    assert_cl_error(try_range(cl, kernel, 2, NULL, SIZES(big, big), NULL), CL_INVALID_GLOBAL_WORK_SIZE);
    assert_cl_error(try_range(cl, kernel, 1, NULL, SIZES(8), SIZES(0)), CL_INVALID_WORK_GROUP_SIZE);
    assert_cl_error(try_range(cl, kernel, 1, NULL, SIZES(8), SIZES(3)), CL_INVALID_WORK_GROUP_SIZE);
    assert_cl_error(try_range(cl, kernel, 3, NULL, limits, limits), CL_INVALID_WORK_GROUP_SIZE);
    assert_cl_error(try_range(cl, kernel, 1, NULL, SIZES(big), SIZES(big)), CL_INVALID_WORK_ITEM_SIZE);
}

static void runs_nothing_for_an_empty_range(void **state)
{
    struct harness *cl = *state;
    cl_mem buffer = harness_buffer(cl, sizeof(cl_int), NULL);
    cl_kernel kernel = kernel_named(cl, "add", buffer);
    harness_set_value(kernel, 1, cl_int, 1);
    cl_event events[2];
    assert_cl_success(try_range(cl, kernel, 1, NULL, NULL, NULL));
    assert_cl_success(clEnqueueNDRangeKernel(cl->queue, kernel, 3, NULL, SIZES(1, 0, 1), SIZES(1, 1, 1), 0,
                                             NULL, &events[0]));
    assert_cl_success(clEnqueueTask(cl->queue, kernel, 1, &events[0], &events[1]));
    cl_int value;
    harness_read(cl, buffer, sizeof value, &value);
    assert_int_equal(value, 1);
    for (int index = 0; index < 2; index++) {
        cl_command_type type;
        assert_cl_success(clGetEventInfo(events[index], CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
        assert_int_equal(type, index ? CL_COMMAND_TASK : CL_COMMAND_NDRANGE_KERNEL);
        assert_cl_success(clReleaseEvent(events[index]));
    }
}

static void keeps_to_a_required_size(void **state)
{
    struct harness *cl = *state;
    cl_int values[32];
    cl_mem buffer = harness_buffer(cl, sizeof values, NULL);
    cl_kernel kernel = kernel_named(cl, "fixed", buffer);
    assert_cl_error(try_range(cl, kernel, 2, NULL, SIZES(8, 4), SIZES(2, 4)), CL_INVALID_WORK_GROUP_SIZE);
    assert_cl_error(try_range(cl, kernel, 1, NULL, SIZES(8), SIZES(4)), CL_INVALID_WORK_GROUP_SIZE);
    assert_cl_error(try_range(cl, kernel, 2, NULL, SIZES(6, 4), NULL), CL_INVALID_WORK_GROUP_SIZE);
    assert_cl_error(clEnqueueTask(cl->queue, kernel, 0, NULL, NULL), CL_INVALID_WORK_GROUP_SIZE);
    harness_launch(cl, kernel, 2, SIZES(8, 4), NULL);
    harness_read(cl, buffer, sizeof values, values);
    for (int index = 0; index < 32; index++)
        assert_int_equal(values[index], 4);
}

static void limits_local_memory(void **state)
{
    struct harness *cl = *state;
    cl_mem buffer = harness_buffer(cl, sizeof(cl_int), NULL);
    cl_kernel kernel = kernel_named(cl, "scratch", buffer);
    cl_ulong limit;
    assert_cl_success(clGetDeviceInfo(cl->device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof limit, &limit, NULL));
    harness_set_local(kernel, 1, 8);
    harness_set_local(kernel, 2, SIZE_MAX - 3);
    assert_cl_error(clEnqueueTask(cl->queue, kernel, 0, NULL, NULL), CL_OUT_OF_RESOURCES);
    harness_set_local(kernel, 2, limit - 4);
    assert_cl_error(clEnqueueTask(cl->queue, kernel, 0, NULL, NULL), CL_OUT_OF_RESOURCES);
    harness_set_local(kernel, 2, limit - 8);
    harness_launch_1d(cl, kernel, 1, 1);
    cl_int value;
    harness_read(cl, buffer, sizeof value, &value);
    assert_int_equal(value, 3);
}

static const char shape_source[] =
    "kernel void k(global uint2 *p) { p[get_global_linear_id()] = (uint2)("
    "get_local_size(0) << 16 | get_local_size(1), get_enqueued_local_size(0)); }";

static void leaves_smaller_groups_at_the_edges(void **state)
{
    struct harness *cl = *state;
    cl_bool is_offered;
    assert_cl_success(clGetDeviceInfo(cl->device, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, sizeof is_offered,
                                      &is_offered, NULL));
    if (!is_offered)
        skip();
    cl_uint2 shapes[5][11];
    cl_mem buffer = harness_buffer(cl, sizeof shapes, NULL);
    cl_kernel uniform =
        harness_kernel(cl, harness_build(cl, shape_source, "-cl-std=CL3.0 -cl-uniform-work-group-size"), "k");
    harness_set_buffer(uniform, 0, buffer);
    assert_cl_error(try_range(cl, uniform, 2, NULL, SIZES(11, 5), SIZES(4, 8)), CL_INVALID_WORK_GROUP_SIZE);

    cl_kernel kernel = harness_kernel(cl, harness_build(cl, shape_source, "-cl-std=CL3.0"), "k");
    harness_set_buffer(kernel, 0, buffer);
    harness_launch(cl, kernel, 2, SIZES(11, 5), SIZES(4, 8));
    harness_read(cl, buffer, sizeof shapes, shapes);
    for (int item = 0; item < 55; item++) {
        assert_int_equal(shapes[item / 11][item % 11].s[0], (item % 11 < 8 ? 4 : 3) << 16 | 5);
        assert_int_equal(shapes[item / 11][item % 11].s[1], 4);
    }
}

static void suggests_the_size_that_a_launch_gets(void **state)
{
    struct harness *cl = *state;
    if (!harness_supports(cl, "cl_khr_suggested_local_work_size"))
        skip();
    clGetKernelSuggestedLocalWorkSizeKHR_fn suggest =
        (clGetKernelSuggestedLocalWorkSizeKHR_fn)clGetExtensionFunctionAddressForPlatform(
            cl->platform, "clGetKernelSuggestedLocalWorkSizeKHR");
    assert_non_null(suggest);
    cl_mem buffer = harness_buffer(cl, 360 * 77 * sizeof(cl_uint2), NULL);
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, shape_source, "-cl-std=CL3.0"), "k");
    size_t local[2];
    assert_cl_error(suggest(cl->queue, kernel, 2, NULL, SIZES(360, 77), local), CL_INVALID_KERNEL_ARGS);
    harness_set_buffer(kernel, 0, buffer);
    assert_cl_error(suggest(cl->queue, kernel, 2, NULL, SIZES(360, 0), local), CL_INVALID_GLOBAL_WORK_SIZE);
    assert_cl_success(suggest(cl->queue, kernel, 2, NULL, SIZES(360, 77), local));
    harness_launch(cl, kernel, 2, SIZES(360, 77), NULL);
    cl_uint shape;
    harness_read(cl, buffer, sizeof shape, &shape);
    assert_int_equal(shape, local[0] << 16 | local[1]);

    assert_cl_success(suggest(cl->queue, kernel_named(cl, "fixed", buffer), 2, NULL, SIZES(8, 4), local));
    assert_memory_equal(local, SIZES(4, 2), sizeof local);
}

// The share of the time from its enqueueing to its end that a new kernel is said to have run.
static double profile_first_launch(struct harness *cl, cl_command_queue queue)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char unseen[128];
    snprintf(unseen, sizeof unseen, "kernel void k(global long *p) { *p = %lld%09ld; }",
             (long long)now.tv_sec, now.tv_nsec);
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, unseen, ""), "k");
    harness_set_buffer(kernel, 0, harness_buffer(cl, sizeof(cl_long), NULL));
    cl_event event;
    assert_cl_success(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, &event));
    assert_cl_success(clWaitForEvents(1, &event));
    cl_ulong queued, start, end;
    assert_cl_success(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED, 8, &queued, NULL));
    assert_cl_success(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, 8, &start, NULL));
    assert_cl_success(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 8, &end, NULL));
    assert_cl_success(clReleaseEvent(event));
    assert_true(queued <= start && start <= end);
    return (double)(end - start) / (double)(end - queued);
}

// Tuners go by the first launch: hashcat drops a device on which that takes two seconds.
static void profiling_leaves_out_making_the_code(void **state)
{
    struct harness *cl = *state;
    cl_int error;
    cl_command_queue queue = clCreateCommandQueue(cl->context, cl->device, CL_QUEUE_PROFILING_ENABLE, &error);
    assert_cl_success(error);
    // A busy machine may hold up any one launch.
    double share = 1;
    for (int attempt = 0; attempt < 5 && share > 0.5; attempt++)
        share = profile_first_launch(cl, queue);
    assert_true(share <= 0.5);
    assert_cl_success(clReleaseCommandQueue(queue));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outlives_its_kernel_program_and_buffer),
        cmocka_unit_test(refuses_missing_and_released_arguments),
        cmocka_unit_test(refuses_bad_ranges),
        cmocka_unit_test(runs_nothing_for_an_empty_range),
        cmocka_unit_test(keeps_to_a_required_size),
        cmocka_unit_test(limits_local_memory),
        cmocka_unit_test(leaves_smaller_groups_at_the_edges),
        cmocka_unit_test(suggests_the_size_that_a_launch_gets),
        cmocka_unit_test(profiling_leaves_out_making_the_code),
    };
    return harness_run(tests);
}
