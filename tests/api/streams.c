// Queues on an asynchronous device: the remote driver's second, which has every optional function.
#include "harness/shorthands.h"
#include "remote_driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct remote_controls *controls;
static cl_device_id devices[3];
static cl_context context;
static cl_command_queue queue, other_queue;
static cl_program program;
static cl_kernel count, follow;
static cl_mem counter;
static char report[256];
static atomic_int reports;

static const char *source = "kernel void count(global int *p) { ++*p; }\n"
                            "kernel void follow(global int *global *p) { ++**p; }";

static void CL_CALLBACK keep_report(const char *message, const void *details, size_t size, void *user_data)
{
    (void)details, (void)size, (void)user_data;
    snprintf(report, sizeof report, "%s", message);
    reports++;
}

static void open_devices(cl_uint device_count)
{
    assert_cl_success(clGetDeviceIDs(harness_platform(), CL_DEVICE_TYPE_ALL, 3, devices, NULL));
    controls = dlsym(dlopen(REMOTE_LIBRARY, RTLD_NOW), "remote_controls");
    context = MADE(clCreateContext(NULL, device_count, devices + 1, keep_report, NULL, &status));
    queue = MADE(clCreateCommandQueue(context, devices[1], 0, &status));
    other_queue =
        MADE(clCreateCommandQueue(context, devices[device_count], CL_QUEUE_PROFILING_ENABLE, &status));
    program = MADE(clCreateProgramWithSource(context, 1, &source, NULL, &status));
    assert_cl_success(clBuildProgram(program, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
    count = MADE(clCreateKernel(program, "count", &status));
    follow = MADE(clCreateKernel(program, "follow", &status));
    counter = MADE(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(int), &(int){0}, &status));
    harness_set_buffer(count, 0, counter);
    controls->launches = controls->fences = controls->transfers = 0;
    controls->pinned_bytes_moved = 0;
    reports = 0;
}

static int open_one(void **state)
{
    (void)state;
    open_devices(1);
    return 0;
}

static int open_with_cpu(void **state)
{
    (void)state;
    open_devices(2);
    return 0;
}

static int close_devices(void **state)
{
    (void)state;
    controls->holds_launches = controls->fails_fences = controls->hides_time = false;
    controls->refuses_launches = controls->refuses_programs = false;
    assert_cl_success(clReleaseMemObject(counter) | clReleaseKernel(count) | clReleaseKernel(follow));
    assert_cl_success(clReleaseProgram(program) | clReleaseCommandQueue(queue));
    assert_cl_success(clReleaseCommandQueue(other_queue) | clReleaseContext(context));
    assert_eventually(controls->resources == 0 && controls->pinned_blocks == 0);
    return 0;
}

static cl_event launch(cl_command_queue on, cl_event awaited)
{
    cl_event event;
    assert_cl_success(clEnqueueTask(on, count, awaited != NULL, awaited ? &awaited : NULL, &event));
    return event;
}

static int value_in(cl_mem buffer)
{
    int value = -1;
    assert_cl_success(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
    return value;
}

static void many_launches_are_in_flight_and_share_fences(void **state)
{
    (void)state;
    controls->holds_launches = true;
    for (int i = 0; i < 2000; i++)
        assert_cl_success(clEnqueueTask(queue, count, 0, NULL, NULL));
    assert_eventually(controls->launches == 2000);
    controls->holds_launches = false;
    assert_int_equal(value_in(counter), 2000);
    assert_in_range(controls->fences, 1, 200);
}

static void a_wait_list_within_the_queue_does_not_empty_the_stream(void **state)
{
    (void)state;
    assert_cl_success(
        clSetCommandQueueProperty(queue, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_TRUE, NULL));
    controls->holds_launches = true;
    cl_event first = launch(queue, NULL), second = launch(queue, first);
    assert_cl_success(clEnqueueBarrier(queue));
    cl_event third = launch(queue, NULL);
    assert_eventually(controls->launches == 3);
    assert_true(status_of(first) > CL_COMPLETE);
    controls->holds_launches = false;
    assert_cl_success(clWaitForEvents(1, &third));
    assert_int_equal(status_of(second), CL_COMPLETE);
    assert_cl_success(clReleaseEvent(first) | clReleaseEvent(second) | clReleaseEvent(third));
}

static void an_event_ends_before_the_commands_after_it(void **state)
{
    (void)state;
    controls->holds_launches = true;
    cl_event filled;
    assert_cl_success(
        clEnqueueFillBuffer(queue, counter, &(int){5}, sizeof(int), 0, sizeof(int), 0, NULL, &filled));
    assert_cl_success(clEnqueueTask(queue, count, 0, NULL, NULL));
    assert_cl_success(clWaitForEvents(1, &filled) | clReleaseEvent(filled));
    controls->holds_launches = false;
    assert_int_equal(value_in(counter), 6);
}

static void copies_on_one_queue_overlap_a_kernel_on_another(void **state)
{
    (void)state;
    cl_mem buffer = MADE(clCreateBuffer(context, 0, sizeof(int), NULL, &status));
    controls->holds_launches = true;
    cl_event held = launch(other_queue, NULL);
    assert_cl_success(
        clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof(int), &(int){9}, 0, NULL, NULL));
    assert_int_equal(value_in(buffer), 9);
    cl_event follower = launch(queue, held);
    assert_cl_success(clFlush(queue));
    usleep(10000);
    assert_int_equal(controls->launches, 1);
    controls->holds_launches = false;
    assert_int_equal(value_in(counter), 2);
    assert_cl_success(clReleaseEvent(held) | clReleaseEvent(follower) | clReleaseMemObject(buffer));
}

static void CL_CALLBACK note_destruction(cl_mem memory, void *is_destroyed)
{
    (void)memory;
    *(atomic_bool *)is_destroyed = true;
}

static void work_proceeds_without_a_flush(void **state)
{
    (void)state;
    // The buffer lasts until the read has completed.
    cl_mem buffer = MADE(clCreateBuffer(context, 0, sizeof(int), NULL, &status));
    atomic_bool is_destroyed = false;
    int result = 0;
    assert_cl_success(clSetMemObjectDestructorCallback(buffer, note_destruction, &is_destroyed));
    assert_cl_success(clEnqueueTask(queue, count, 0, NULL, NULL));
    assert_cl_success(clEnqueueCopyBuffer(queue, counter, buffer, 0, 0, sizeof(int), 0, NULL, NULL));
    assert_cl_success(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof(int), &result, 0, NULL, NULL));
    assert_cl_success(clReleaseMemObject(buffer));
    assert_eventually(is_destroyed);
    assert_int_equal(result, 1);
}

static void a_write_sees_what_an_earlier_read_left_on_the_host(void **state)
{
    (void)state;
    cl_mem buffer = MADE(clCreateBuffer(context, 0, sizeof(int), NULL, &status));
    int relay = -1;
    assert_cl_success(clEnqueueTask(queue, count, 0, NULL, NULL));
    assert_cl_success(clEnqueueReadBuffer(queue, counter, CL_FALSE, 0, sizeof relay, &relay, 0, NULL, NULL));
    assert_cl_success(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof relay, &relay, 0, NULL, NULL));
    assert_int_equal(value_in(buffer), 1);
    assert_cl_success(clReleaseMemObject(buffer));
}

static void profiling_uses_the_devices_clock(void **state)
{
    (void)state;
    assert_cl_success(clEnqueueTask(other_queue, count, 0, NULL, NULL) | clFinish(other_queue));
    controls->hides_time = true;
    cl_ulong shortest = CL_ULONG_MAX, last_end = 0;
    cl_event events[8];
    for (size_t i = 0; i < COUNT(events); i++)
        events[i] = launch(other_queue, NULL);
    assert_cl_success(clFinish(other_queue));
    for (size_t i = 0; i < COUNT(events); i++) {
        cl_ulong times[4];
        for (cl_uint j = 0; j < 4; j++)
            times[j] = QUERY(clGetEventProfilingInfo, events[i], CL_PROFILING_COMMAND_QUEUED + j, cl_ulong);
        assert_true(times[1] <= times[2] && last_end <= times[2] && times[2] < times[3]);
        last_end = times[3];
        shortest = times[3] - times[2] < shortest ? times[3] - times[2] : shortest;
        assert_cl_success(clReleaseEvent(events[i]));
    }
    assert_in_range(shortest, 1, REMOTE_HIDDEN_NANOSECONDS - 1);
}

static void a_lost_device_fails_all_that_is_in_flight(void **state)
{
    (void)state;
    controls->holds_launches = true;
    assert_cl_success(clEnqueueTask(queue, count, 0, NULL, NULL) |
                      clEnqueueTask(queue, count, 0, NULL, NULL));
    cl_event lost = launch(queue, NULL), follower = launch(queue, lost), foreign = launch(other_queue, lost);
    controls->fails_fences = true;
    controls->holds_launches = false;
    assert_cl_error(clFinish(other_queue), CL_OUT_OF_RESOURCES);
    assert_cl_error(clFinish(queue), CL_OUT_OF_RESOURCES);
    assert_int_equal(status_of(lost), CL_OUT_OF_RESOURCES);
    assert_int_equal(status_of(follower), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_int_equal(status_of(foreign), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_string_equal(report,
                        "a command failed on Remote test device: the device is lost: it was unplugged");
    assert_cl_success(clReleaseEvent(lost) | clReleaseEvent(follower) | clReleaseEvent(foreign));
}

static void a_refused_launch_fails_alone(void **state)
{
    (void)state;
    cl_event before = launch(queue, NULL);
    assert_cl_success(clWaitForEvents(1, &before));
    controls->refuses_launches = true;
    cl_event refused = launch(queue, NULL);
    assert_eventually(reports == 1);
    controls->refuses_launches = false;
    cl_event follower = launch(queue, refused), after = launch(queue, NULL);
    assert_cl_error(clFinish(queue), CL_OUT_OF_RESOURCES);
    assert_contains(report, "it does not feel like it");
    assert_int_equal(status_of(follower), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_int_equal(value_in(counter), 2);
    assert_cl_success(clReleaseEvent(before) | clReleaseEvent(refused) | clReleaseEvent(follower) |
                      clReleaseEvent(after));
}

static void a_driver_can_fail_a_build(void **state)
{
    (void)state;
    controls->refuses_programs = true;
    cl_program refused = MADE(clCreateProgramWithSource(context, 1, &source, NULL, &status));
    assert_cl_error(clBuildProgram(refused, 0, NULL, "-cl-std=CL3.0", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    char log[256];
    assert_cl_success(
        clGetProgramBuildInfo(refused, devices[1], CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    assert_string_equal(log, "error: kernel 'count' is too much for this device\n");
    assert_refused(clCreateKernel(refused, "count", &status), CL_INVALID_PROGRAM_EXECUTABLE);
    assert_cl_success(clReleaseProgram(refused));
}

static void assert_maps_through_pinned_memory(cl_mem_flags flags)
{
    cl_mem buffer = MADE(clCreateBuffer(context, flags, sizeof(int), NULL, &status));
    int *mapped = MADE(
        clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, sizeof(int), 0, NULL, NULL, &status));
    *mapped = 8;
    assert_cl_success(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
    assert_int_equal(value_in(buffer), 8);
    assert_int_equal(atomic_exchange(&controls->pinned_bytes_moved, 0), sizeof(int));
    assert_cl_success(clReleaseMemObject(buffer));
}

static void maps_are_pinned(void **state)
{
    (void)state;
    assert_int_equal(controls->pinned_blocks, 0);
    assert_maps_through_pinned_memory(0);
}

static void host_allocations_are_pinned_beside_the_cpu(void **state)
{
    (void)state;
    assert_maps_through_pinned_memory(CL_MEM_ALLOC_HOST_PTR);
}

static void a_rectangle_is_one_transfer(void **state)
{
    (void)state;
    char bytes[64] = "";
    cl_mem buffer = MADE(clCreateBuffer(context, 0, sizeof bytes, NULL, &status));
    size_t origin[3] = {0};
    assert_cl_success(clEnqueueWriteBufferRect(queue, buffer, CL_TRUE, origin, origin, (size_t[]){4, 8, 1}, 8,
                                               0, 8, 0, bytes, 0, NULL, NULL));
    assert_int_equal(controls->transfers, 1);
    assert_cl_success(clReleaseMemObject(buffer));
}

static int *make_shared(const void *content, size_t size)
{
    int *shared = clSVMAlloc(context, 0, size, 0);
    assert_cl_success(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, shared, size, 0, NULL, NULL));
    memcpy(shared, content, size);
    assert_cl_success(clEnqueueSVMUnmap(queue, shared, 0, NULL, NULL));
    return shared;
}

static void assert_shared_value(int *shared, int expected)
{
    assert_cl_success(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, sizeof(int), 0, NULL, NULL));
    assert_int_equal(*shared, expected);
    assert_cl_success(clEnqueueSVMUnmap(queue, shared, 0, NULL, NULL) | clFinish(queue));
}

static void a_kernel_follows_pointers_into_svm_that_nothing_names(void **state)
{
    (void)state;
    int *target = make_shared(&(int){40}, sizeof(int));
    assert_cl_success(clSetKernelArgSVMPointer(follow, 0, make_shared((const void *)&target, sizeof target)));
    for (int round = 1; round <= 2; round++) {
        assert_cl_success(clEnqueueTask(queue, follow, 0, NULL, NULL) | clFinish(queue));
        assert_int_equal(*target, 39 + round);
        assert_shared_value(target, 40 + round);
    }
    assert_cl_success(clEnqueueReadBuffer(queue, counter, CL_TRUE, 0, sizeof(int), target, 0, NULL, NULL));
    assert_shared_value(target, 0);
}

static void declared_svm_moves_between_devices(void **state)
{
    (void)state;
    int *target = make_shared(&(int){40}, sizeof(int));
    assert_cl_success(clSetKernelArgSVMPointer(follow, 0, make_shared((const void *)&target, sizeof target)));
    assert_cl_success(
        clSetKernelExecInfo(follow, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof target, (const void *)&target));
    cl_kernel clone = MADE(clCloneKernel(follow, &status));
    for (int round = 0; round < 4; round++) {
        cl_command_queue on = round % 2 ? other_queue : queue;
        assert_cl_success(clEnqueueTask(on, clone, 0, NULL, NULL) | clFinish(on));
    }
    assert_shared_value(target, 44);

    void *fine = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof target, 0);
    assert_cl_success(clSetKernelArgSVMPointer(clone, 0, fine));
    assert_int_not_equal(clEnqueueTask(queue, clone, 0, NULL, NULL), CL_SUCCESS);
    assert_cl_success(clReleaseKernel(clone));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_one, close_devices)
#define TEST_WITH_CPU(name) cmocka_unit_test_setup_teardown(name, open_with_cpu, close_devices)

int main(void)
{
    setenv("OCL_ICD_VENDORS", REMOTE_LIBRARY, true);
    unsetenv("ALSIKE_DEVICES");
    const struct CMUnitTest tests[] = {
        TEST(many_launches_are_in_flight_and_share_fences),
        TEST(a_wait_list_within_the_queue_does_not_empty_the_stream),
        TEST(an_event_ends_before_the_commands_after_it),
        TEST(copies_on_one_queue_overlap_a_kernel_on_another),
        TEST(work_proceeds_without_a_flush),
        TEST(a_write_sees_what_an_earlier_read_left_on_the_host),
        TEST(profiling_uses_the_devices_clock),
        TEST(a_lost_device_fails_all_that_is_in_flight),
        TEST(a_refused_launch_fails_alone),
        TEST(a_driver_can_fail_a_build),
        TEST(maps_are_pinned),
        TEST_WITH_CPU(host_allocations_are_pinned_beside_the_cpu),
        TEST(a_rectangle_is_one_transfer),
        TEST(a_kernel_follows_pointers_into_svm_that_nothing_names),
        TEST_WITH_CPU(declared_svm_moves_between_devices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
