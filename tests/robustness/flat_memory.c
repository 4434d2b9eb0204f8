// Loops that a long-running application repeats without end. Each runs on the CPU and on an asynchronous
// device.
#include "scene.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

// A queue may be 4,096 commands behind. Keeping 32 bytes of each launch would exceed this.
#define MOST_GROWTH_KILOBYTES (24 << 10)

static cl_device_type device_type;

static long peak_kilobytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void repeat(void (*step)(const struct application *application, int round), int rounds)
{
    setenv("OCL_ICD_VENDORS", device_type == CL_DEVICE_TYPE_CPU ? LIBRARY : REMOTE_LIBRARY, true);
    unsetenv("ALSIKE_DEVICES");
    struct application application = open_device(find_alsike(), device_type);
    build_kernel(&application, COUNTING_SOURCE, "");
    CHECK(run_kernel(&application) == 1);
    long before = peak_kilobytes();
    for (int round = 0; round < rounds; round++)
        step(&application, round);
    CHECK(read_value(&application) == rounds + 1);
    if (peak_kilobytes() - before > MOST_GROWTH_KILOBYTES)
        printf("grew by %ld KiB", peak_kilobytes() - before);
}

static void launch_without_waiting(const struct application *application, int round)
{
    cl_event event = NULL;
    CHECK(clEnqueueTask(application->queue, application->kernel, 0, NULL, round % 64 ? NULL : &event) ==
          CL_SUCCESS);
    CHECK(!event || clReleaseEvent(event) == CL_SUCCESS);
}

// Small and large, some still in use when they are released.
static void use_new_buffer(const struct application *application, int round)
{
    size_t size = round % 100 ? (size_t)(round % 100) * 256 : (size_t)3 << 20;
    cl_mem buffer = clCreateBuffer(application->context, 0, size, NULL, NULL);
    CHECK(clEnqueueFillBuffer(application->queue, buffer, (cl_int16[1]){0}, sizeof(cl_int16), 0, size, 0,
                              NULL, NULL) == CL_SUCCESS);
    CHECK(clReleaseMemObject(buffer) == CL_SUCCESS);
    launch_without_waiting(application, round);
    CHECK(round % 20 || clFinish(application->queue) == CL_SUCCESS);
}

static void launch_a_million_times(void)
{
    repeat(launch_without_waiting, 1000000);
}

static void allocate_buffers(void)
{
    repeat(use_new_buffer, 10000);
}

static void assert_flat(void (*scene)(void))
{
    device_type = CL_DEVICE_TYPE_CPU;
    assert_scene_prints(scene, "");
    device_type = CL_DEVICE_TYPE_GPU;
    assert_scene_prints(scene, "");
}

static void a_million_launches_hold_memory_flat(void **state)
{
    (void)state;
    assert_flat(launch_a_million_times);
}

static void a_buffer_allocating_loop_holds_memory_flat(void **state)
{
    (void)state;
    assert_flat(allocate_buffers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_million_launches_hold_memory_flat),
        cmocka_unit_test(a_buffer_allocating_loop_holds_memory_flat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
