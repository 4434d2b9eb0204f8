// The library as a guest in a process. Each test starts this program again, to play one scene in a fresh one.
#include "harness/shorthands.h"
#include "remote_driver.h"

#include <CL/cl_icd.h>
#include <dirent.h>
#include <dlfcn.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

// The scenes load the library themselves, so that they can close it.
static void *library;
static const cl_icd_dispatch *api;
static cl_platform_id platform;
static cl_command_queue queue;
static cl_mem buffer;

static void load_library(void)
{
    library = dlopen(REMOTE_LIBRARY, RTLD_NOW);
    ((clIcdGetPlatformIDsKHR_fn)dlsym(library, "clIcdGetPlatformIDsKHR"))(1, &platform, NULL);
    api = *(const cl_icd_dispatch **)platform;
}

static void open_cpu(void)
{
    cl_device_id device;
    api->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL);
    cl_context context = api->clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = api->clCreateCommandQueue(context, device, 0, NULL);
    buffer = api->clCreateBuffer(context, 0, 4096, NULL, NULL);
}

static void enqueue_fills(int count, int value)
{
    for (int i = 0; i < count; i++)
        api->clEnqueueFillBuffer(queue, buffer, &value, sizeof value, 0, 4096, 0, NULL, NULL);
}

static void print_value(void)
{
    int value = 0;
    api->clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);
    printf("%d\n", value);
    fflush(stdout);
}

static int count_threads(void)
{
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks)
        return -1;
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(tasks));)
        count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

static void list_devices(void)
{
    cl_device_id devices[4];
    cl_uint count = 0;
    api->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 4, devices, &count);
    for (cl_uint i = 0; i < count; i++) {
        cl_device_type type;
        api->clGetDeviceInfo(devices[i], CL_DEVICE_TYPE, sizeof type, &type, NULL);
        putchar(type == CL_DEVICE_TYPE_CPU ? 'c' : 'g');
    }
}

static void use_little(void)
{
    int threads = count_threads();
    open_cpu();
    api->clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof(int), &(int){3}, 0, NULL, NULL);
    print_value();
    const struct remote_controls *controls = dlsym(library, "remote_controls");
    printf("%d threads, %u probes", count_threads() - threads, controls->probes);
}

static void make_mistakes(void)
{
    open_cpu();
    api->clEnqueueCopyBuffer(queue, buffer, buffer, 4000, 0, 100, 0, NULL, NULL);
    api->clFinish((cl_command_queue)buffer);
}

static void fail_a_build(void)
{
    open_cpu();
    cl_context context;
    api->clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)&context, NULL);
    cl_program program = api->clCreateProgramWithSource(context, 1, (const char *[]){""}, NULL, NULL);
    char option[512];
    snprintf(option, sizeof option, "-%0400d", 7);
    api->clBuildProgram(program, 0, NULL, option, NULL, NULL);
}

static void leave_work_in_flight(void)
{
    open_cpu();
    atexit(print_value);
    enqueue_fills(3000, 4);
    api->clFlush(queue);
    dlclose(library);
}

static void work_after_fork(void)
{
    open_cpu();
    enqueue_fills(3000, 5);
    api->clFlush(queue);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        open_cpu();
        enqueue_fills(10, 8);
        print_value();
        _exit(0);
    }
    waitpid(child, NULL, 0);
    print_value();
}

static long peak_kilobytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void enqueue_without_end(void)
{
    open_cpu();
    enqueue_fills(50000, 6);
    long before = peak_kilobytes();
    enqueue_fills(500000, 7);
    print_value();
    // Kept, the commands and their events would take 250 MB.
    printf("%s", peak_kilobytes() - before < 64 << 10 ? "flat" : "grew");
}

static const struct {
    const char *name;
    void (*play)(void);
} scenes[] = {
    {"list_devices", list_devices},       {"use_little", use_little},
    {"make_mistakes", make_mistakes},     {"leave_work_in_flight", leave_work_in_flight},
    {"work_after_fork", work_after_fork}, {"enqueue_without_end", enqueue_without_end},
    {"fail_a_build", fail_a_build},
};

static void assert_prints(const char *scene, const char *setting, const char *expected)
{
    FILE *output = tmpfile();
    assert_non_null(output);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDERR_FILENO);
    // The scenes leave objects behind on purpose, and AddressSanitizer would hold on to freed memory.
    char *arguments[] = {"process", (char *)scene, NULL};
    char *environment[] = {"ASAN_OPTIONS=detect_leaks=0:quarantine_size_mb=1",
                           "TSAN_OPTIONS=die_after_fork=0:atexit_sleep_ms=0", (char *)setting, NULL};
    pid_t child;
    int status;
    assert_int_equal(posix_spawn(&child, "/proc/self/exe", &actions, NULL, arguments, environment), 0);
    posix_spawn_file_actions_destroy(&actions);
    waitpid(child, &status, 0);
    char text[4096] = "";
    assert_true(pread(fileno(output), text, sizeof text - 1, 0) >= 0);
    fclose(output);
    assert_string_equal(text, expected);
    assert_int_equal(status, 0);
}

static void the_setting_picks_and_orders_drivers(void **state)
{
    (void)state;
    assert_prints("list_devices", NULL, "ggc");
    assert_prints("list_devices", "ALSIKE_DEVICES=cpu, remote,cpu", "cgg");
    assert_prints("list_devices", "ALSIKE_DEVICES=unknown,remote", "gg");
    assert_prints("list_devices", "ALSIKE_DEVICES=cp", "");
    assert_prints("list_devices", "ALSIKE_DEVICES=shy,remote", "cgg");
}

static void starts_no_thread_or_driver_unneeded(void **state)
{
    (void)state;
    assert_prints("use_little", NULL, "3\n0 threads, 0 probes");
}

static void explains_refusals_only_when_asked(void **state)
{
    (void)state;
    assert_prints("make_mistakes", NULL, "");
    assert_prints("make_mistakes", "ALSIKE_DEBUG=api",
                  "alsike: api: clEnqueueCopyBuffer: CL_INVALID_VALUE: 100 bytes at offset 4000 overrun the "
                  "4096-byte buffer\n"
                  "alsike: api: clFinish: CL_INVALID_COMMAND_QUEUE: not a command queue\n");
}

static void prints_the_whole_log_of_a_failed_build_once(void **state)
{
    (void)state;
    char expected[512];
    snprintf(expected, sizeof expected,
             "alsike: api: clBuildProgram: CL_INVALID_BUILD_OPTIONS: error: unknown build option '-%0400d'\n",
             7);
    assert_prints("fail_a_build", "ALSIKE_DEBUG=api", expected);
}

static void survives_dlclose_and_serves_exit_handlers(void **state)
{
    (void)state;
    assert_prints("leave_work_in_flight", NULL, "4\n");
}

static void works_in_a_child_of_fork(void **state)
{
    (void)state;
    assert_prints("work_after_fork", NULL, "8\n5\n");
}

static void memory_stays_flat_without_a_wait(void **state)
{
    (void)state;
    assert_prints("enqueue_without_end", NULL, "7\nflat");
}

int main(int argument_count, char **arguments)
{
    for (size_t i = 0; argument_count == 2 && i < COUNT(scenes); i++) {
        if (strcmp(scenes[i].name, arguments[1]) == 0) {
            load_library();
            scenes[i].play();
            return 0;
        }
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_setting_picks_and_orders_drivers),
        cmocka_unit_test(starts_no_thread_or_driver_unneeded),
        cmocka_unit_test(explains_refusals_only_when_asked),
        cmocka_unit_test(prints_the_whole_log_of_a_failed_build_once),
        cmocka_unit_test(survives_dlclose_and_serves_exit_handlers),
        cmocka_unit_test(works_in_a_child_of_fork),
        cmocka_unit_test(memory_stays_flat_without_a_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
