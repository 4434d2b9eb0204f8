// Which thread runs a command, and when. Native kernels show it.
#include "harness/shorthands.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>

struct trace {
    atomic_int runs;
    atomic_int runs_on_caller;
    pthread_t caller;
    atomic_bool takes_signals;
    atomic_int *awaited; // if set, the command lasts until this is not zero
};

static void CL_CALLBACK leave_trace(void *arguments)
{
    struct trace *trace = *(struct trace **)arguments;
    bool on_caller = pthread_equal(pthread_self(), trace->caller);
    if (!on_caller && trace->runs == 0) {
        sigset_t blocked;
        pthread_sigmask(SIG_BLOCK, NULL, &blocked);
        trace->takes_signals = !sigismember(&blocked, SIGINT) || !sigismember(&blocked, SIGCHLD);
    }
    for (int tries = 0; trace->awaited && !*trace->awaited && tries < 120000; tries++)
        usleep(1000);
    trace->runs_on_caller += on_caller;
    trace->runs++;
}

// The function is given the address of a copy of `pointer`.
static void enqueue_native(cl_command_queue queue, void(CL_CALLBACK *function)(void *), void *pointer,
                           cl_event *event)
{
    cl_int status = clEnqueueNativeKernel(queue, function, (void *)&pointer, sizeof pointer, 0, NULL, NULL, 0,
                                          NULL, event);
    if (status == CL_INVALID_OPERATION)
        skip();
    assert_cl_success(status);
}

static void enqueue_trace(cl_command_queue queue, struct trace *trace, cl_event *event)
{
    enqueue_native(queue, leave_trace, trace, event);
}

static void work_proceeds_without_a_flush(void **state)
{
    struct harness *cl = *state;
    // With the runner not started, then dozing, then asleep.
    for (int round = 0; round < 3; round++) {
        struct trace trace = {.caller = pthread_self()};
        enqueue_trace(cl->queue, &trace, NULL);
        assert_eventually(trace.runs == 1);
        assert_int_equal(trace.runs_on_caller, 0);
        assert_false(trace.takes_signals);
        assert_cl_success(clFinish(cl->queue));
        usleep(round * 20000);
    }
}

static void a_waiting_thread_runs_the_command_itself(void **state)
{
    struct harness *cl = *state;
    enum {
        ROUNDS = 20000
    };
    struct trace trace = {.caller = pthread_self()};
    struct rusage before, after;
    getrusage(RUSAGE_THREAD, &before);
    for (int round = 0; round < ROUNDS; round++) {
        enqueue_trace(cl->queue, &trace, NULL);
        assert_cl_success(clFinish(cl->queue));
    }
    getrusage(RUSAGE_THREAD, &after);
    assert_int_equal(trace.runs, ROUNDS);
    // A runner steps in when this thread loses its processor between the two calls.
    assert_in_range(trace.runs_on_caller, ROUNDS - ROUNDS / 20, ROUNDS);
    assert_in_range(after.ru_nvcsw - before.ru_nvcsw, 0, ROUNDS / 20);
}

static void a_long_command_does_not_hold_up_another_queue(void **state)
{
    struct harness *cl = *state;
    struct trace quick = {0}, slow = {.awaited = &quick.runs};
    enqueue_trace(cl->queue, &slow, NULL);
    cl_command_queue other = MADE(clCreateCommandQueue(cl->context, cl->device, 0, &status));
    enqueue_trace(other, &quick, NULL);
    assert_eventually(slow.runs == 1);
    assert_int_equal(quick.runs, 1);
    assert_cl_success(clFinish(other));
    assert_cl_success(clReleaseCommandQueue(other));
}

static void a_waiting_thread_leaves_later_commands_alone(void **state)
{
    struct harness *cl = *state;
    atomic_int has_returned = 0;
    struct trace first = {0}, second = {.awaited = &has_returned};
    cl_event event;
    enqueue_trace(cl->queue, &first, &event);
    enqueue_trace(cl->queue, &second, NULL);
    assert_cl_success(clWaitForEvents(1, &event));
    assert_int_equal(second.runs, 0);
    has_returned = 1;
    assert_eventually(second.runs == 1);
    assert_cl_success(clReleaseEvent(event));
}

static void enqueueing_goes_on_behind_a_command_that_does_not_end(void **state)
{
    struct harness *cl = *state;
    atomic_int has_enqueued = 0;
    struct trace stuck = {.awaited = &has_enqueued}, rest = {0};
    enqueue_trace(cl->queue, &stuck, NULL);
    for (int i = 0; i < 10000; i++)
        enqueue_trace(cl->queue, &rest, NULL);
    assert_int_equal(stuck.runs, 0);
    has_enqueued = 1;
    assert_cl_success(clFinish(cl->queue));
    assert_int_equal(rest.runs, 10000);
}

static void CL_CALLBACK take_a_while(void *arguments)
{
    atomic_int *runs = *(atomic_int **)arguments;
    usleep(20);
    ++*runs;
}

static void enqueueing_keeps_pace_with_slow_commands(void **state)
{
    struct harness *cl = *state;
    const int count = 16000;
    atomic_int runs = 0;
    for (int i = 0; i < count; i++)
        enqueue_native(cl->queue, take_a_while, &runs, NULL);
    int backlog = count - runs;
    assert_cl_success(clFinish(cl->queue));
    // About 5,000 on an idle machine; a pause of fixed length leaves over 14,000.
    assert_in_range(backlog, 0, 11000);
}

static void idle_runners_sleep(void **state)
{
    struct harness *cl = *state;
    struct trace trace = {0};
    enqueue_trace(cl->queue, &trace, NULL);
    assert_eventually(trace.runs == 1);
    usleep(20000);
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    usleep(200000);
    getrusage(RUSAGE_SELF, &after);
    // Dozing on would be 200 switches, and spinning 200 ms.
    assert_in_range(after.ru_nvcsw - before.ru_nvcsw, 0, 20);
    long spent = (after.ru_utime.tv_sec - before.ru_utime.tv_sec) * 1000000 + after.ru_utime.tv_usec -
                 before.ru_utime.tv_usec;
    assert_in_range(spent, 0, 30000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_proceeds_without_a_flush),
        cmocka_unit_test(a_waiting_thread_runs_the_command_itself),
        cmocka_unit_test(a_long_command_does_not_hold_up_another_queue),
        cmocka_unit_test(a_waiting_thread_leaves_later_commands_alone),
        cmocka_unit_test(enqueueing_goes_on_behind_a_command_that_does_not_end),
        cmocka_unit_test(enqueueing_keeps_pace_with_slow_commands),
        cmocka_unit_test(idle_runners_sleep),
    };
    return harness_run(tests);
}
