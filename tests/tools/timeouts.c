// ALSIKE_TIMEOUT_MS: every way of not ending is stopped, and the process goes on.
#include "failures.h"
#include "harness/capture.h"
#include "harness/shorthands.h"

#include <fenv.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ITEMS = 64
};

#define KERNEL(before, body) before "kernel void endless(global int *a) { int i = get_global_id(0);" body "}"
#define STOPPED "alsike: kernel endless failed: it was stopped after 200 ms (ALSIKE_TIMEOUT_MS)\n"

static const struct scene {
    const char *name;
    const char *source;
    const char *options;
    size_t items;
} scenes[] = {
    {"empty_loop", KERNEL("", "for (;;);"), "", ITEMS},
    {"loop_in_one_lane", KERNEL("", "for (float x = a[i] + 1; i == 5 && x != 0.3f; x *= 1.5f); a[i] = 1;"),
     "", ITEMS},
    {"loop_in_a_call",
     KERNEL("__attribute__((noinline)) int f(uint x) { while (x != 1) x *= 2; return x; }",
            "a[i] = f(a[i]);"),
     "", ITEMS},
    {"loop_of_barriers", KERNEL("", "while (!a[0]) barrier(CLK_GLOBAL_MEM_FENCE);"), "", ITEMS},
    {"wait_for_nobody", KERNEL("", "while (atomic_add(a, 0) == 0);"), "", ITEMS},
    {"irreducible_loop", KERNEL("", "if (i & 1) goto b; a: a[i] += 2; b: if (a[i] != 1) goto a;"), "", ITEMS},
    {"code_for_a_debugger", KERNEL("", "while (!a[i]);"), "-g -cl-opt-disable", ITEMS},
    {"too_many_work_items", KERNEL("", "a[i & 63] += i;"), "", (size_t)1 << 50},
};

static cl_kernel make_kernel(struct harness *cl, const char *source, const char *options)
{
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, source, options), "endless");
    harness_set_buffer(kernel, 0, harness_buffer(cl, ITEMS * sizeof(cl_int), NULL));
    return kernel;
}

static void check_that_kernels_still_run(struct harness *cl)
{
    cl_kernel kernel = make_kernel(cl, KERNEL("", "for (int j = 0; j < i; j++) a[i] += j;"), "");
    cl_int values[ITEMS] = {0};
    cl_mem buffer = harness_buffer(cl, sizeof values, values);
    harness_set_buffer(kernel, 0, buffer);
    assert_string_equal(launch_and_listen(cl, kernel, 1, (size_t[]){ITEMS}, NULL).message, "");
    harness_read(cl, buffer, sizeof values, values);
    assert_int_equal(values[ITEMS - 1], (ITEMS - 1) * (ITEMS - 2) / 2);
}

static void check_scene(void **state)
{
    struct harness *cl = *state;
    const struct scene *scene = cl->parameter;
    cl_kernel kernel = make_kernel(cl, scene->source, scene->options);
    fesetround(FE_UPWARD);
    // The second launch has a forecast, and is shared out in another way.
    for (int launch = 0; launch < (scene->items > ITEMS ? 2 : 1); launch++) {
        struct outcome outcome = launch_and_listen(cl, kernel, 1, &scene->items, (size_t[]){16});
        assert_string_equal(outcome.message, STOPPED);
        assert_int_equal(outcome.status, CL_OUT_OF_RESOURCES);
    }
    volatile float one = 1;
    assert_true(one + 1e-20F > 1);
    fesetround(FE_TONEAREST);
    check_that_kernels_still_run(cl);
}

static void commands_that_wait_fail_too(void **state)
{
    struct harness *cl = *state;
    cl_kernel kernel = make_kernel(cl, scenes[0].source, "");
    cl_int value = 0;
    cl_mem buffer = harness_buffer(cl, sizeof value, &(cl_int){7});
    cl_event launch, read;
    struct capture capture = begin_capture(stderr);
    clEnqueueNDRangeKernel(cl->queue, kernel, 1, NULL, (size_t[]){ITEMS}, NULL, 0, NULL, &launch);
    clEnqueueReadBuffer(cl->queue, buffer, CL_FALSE, 0, sizeof value, &value, 1, &launch, &read);
    cl_int waited = clWaitForEvents(1, &read);
    assert_string_equal(end_capture(cl, capture), STOPPED);
    assert_cl_error(waited, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_true(status_of(read) < 0);
    assert_int_equal(value, 0);
    clReleaseEvent(launch);
    clReleaseEvent(read);
}

static void a_child_of_fork_keeps_time_too(void **state)
{
    struct harness *cl = *state;
    check_that_kernels_still_run(cl);
    pid_t child = fork();
    if (child == 0) {
        alarm(300);
        cl->context = clCreateContext(NULL, 1, &cl->device, NULL, NULL, NULL);
        cl->queue = clCreateCommandQueue(cl->context, cl->device, 0, NULL);
        cl_kernel kernel = make_kernel(cl, scenes[0].source, "");
        _exit(launch_and_listen(cl, kernel, 1, (size_t[]){ITEMS}, NULL).status == CL_OUT_OF_RESOURCES ? 42
                                                                                                      : 1);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) == 42);
}

int main(void)
{
    setenv("ALSIKE_DEVICES", "cpu", true);
    setenv("ALSIKE_TIMEOUT_MS", "200", true);
    enum {
        SCENES = sizeof scenes / sizeof scenes[0]
    };
    struct CMUnitTest tests[SCENES + 2] = {
        [SCENES] = cmocka_unit_test(commands_that_wait_fail_too),
        cmocka_unit_test(a_child_of_fork_keeps_time_too),
    };
    for (size_t i = 0; i < SCENES; i++)
        tests[i] = (struct CMUnitTest){scenes[i].name, check_scene, .initial_state = (void *)&scenes[i]};
    return harness_run(tests);
}
