// The order of commands, and what events say of them.
#include "harness/shorthands.h"

#include <pthread.h>
#include <stdatomic.h>

static cl_event marker(cl_command_queue queue, cl_event after)
{
    cl_event event;
    assert_cl_success(clEnqueueMarkerWithWaitList(queue, after ? 1 : 0, after ? &after : NULL, &event));
    return event;
}

static cl_event fill(cl_command_queue queue, cl_mem buffer, int value, cl_event after)
{
    cl_event event;
    assert_cl_success(clEnqueueFillBuffer(queue, buffer, &value, sizeof value, 0, sizeof value, after ? 1 : 0,
                                          after ? &after : NULL, &event));
    return event;
}

static int value_in(cl_command_queue queue, cl_mem buffer)
{
    int value;
    assert_cl_success(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
    return value;
}

#define release_events(...)                                                                                  \
    do {                                                                                                     \
        cl_event all[] = {__VA_ARGS__};                                                                      \
        for (size_t each = 0; each < COUNT(all); each++)                                                     \
            assert_cl_success(clReleaseEvent(all[each]));                                                    \
    } while (0)

static void CL_CALLBACK note_status(cl_event event, cl_int status, void *note)
{
    (void)event;
    *(atomic_int *)note = status;
}

static void an_in_order_queue_waits_behind_a_user_event(void **state)
{
    struct harness *cl = *state;
    cl_mem buffer = harness_buffer(cl, sizeof(int), NULL);
    cl_event gate = MADE(clCreateUserEvent(cl->context, &status));
    cl_event first = fill(cl->queue, buffer, 1, gate), second = fill(cl->queue, buffer, 2, NULL);
    assert_cl_success(clFlush(cl->queue));
    usleep(5000);
    assert_int_equal(status_of(second), CL_SUBMITTED);
    assert_cl_error(clSetUserEventStatus(gate, CL_RUNNING), CL_INVALID_VALUE);
    assert_cl_error(clSetUserEventStatus(first, CL_COMPLETE), CL_INVALID_EVENT);
    assert_cl_success(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_cl_error(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
    assert_int_equal(value_in(cl->queue, buffer), 2);
    assert_int_equal(status_of(first), CL_COMPLETE);
    assert_int_equal(QUERY(clGetEventInfo, first, CL_EVENT_COMMAND_TYPE, cl_command_type),
                     CL_COMMAND_FILL_BUFFER);
    release_events(gate, first, second);
}

static void an_out_of_order_queue_passes_all_but_barriers(void **state)
{
    struct harness *cl = *state;
    cl_command_queue queue =
        MADE(clCreateCommandQueue(cl->context, cl->device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status));
    cl_mem buffer = harness_buffer(cl, sizeof(int), NULL);
    cl_event gate = MADE(clCreateUserEvent(cl->context, &status));
    cl_event held = fill(queue, buffer, 1, gate), mark = marker(queue, NULL),
             passing = fill(queue, buffer, 2, NULL);
    assert_cl_success(clWaitForEvents(1, &passing));
    assert_int_equal(value_in(queue, buffer), 2);
    assert_cl_success(clEnqueueBarrier(queue));
    cl_event behind = fill(queue, buffer, 3, NULL);
    assert_cl_success(clFlush(queue));
    usleep(5000);
    assert_int_equal(status_of(mark), CL_SUBMITTED);
    assert_int_equal(status_of(behind), CL_SUBMITTED);
    assert_cl_success(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_cl_success(clFinish(queue));
    assert_int_equal(value_in(queue, buffer), 3);
    release_events(gate, held, mark, passing, behind);
    assert_cl_success(clReleaseCommandQueue(queue));
}

static void a_failure_reaches_only_those_that_wait_for_it(void **state)
{
    struct harness *cl = *state;
    cl_mem buffer = harness_buffer(cl, sizeof(int), NULL);
    cl_event gate = MADE(clCreateUserEvent(cl->context, &status));
    cl_event first = fill(cl->queue, buffer, 1, gate), second = fill(cl->queue, buffer, 2, first);
    atomic_int running = 9, complete = 9;
    assert_cl_success(clSetEventCallback(second, CL_RUNNING, note_status, &running));
    assert_cl_success(clSetEventCallback(second, CL_COMPLETE, note_status, &complete));
    assert_cl_success(clSetUserEventStatus(gate, -1));
    assert_cl_error(clWaitForEvents(1, &second), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_eventually(running < 0 && complete < 0);
    int value = 7;
    assert_cl_error(clEnqueueReadBuffer(cl->queue, buffer, CL_TRUE, 0, sizeof value, &value, 1, &gate, NULL),
                    CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_refused(clEnqueueMapBuffer(cl->queue, buffer, CL_TRUE, CL_MAP_READ, 0, 1, 1, &gate, NULL, &status),
                   CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_int_equal(QUERY(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT, cl_uint), 0);
    assert_int_equal(value, 7);
    assert_int_equal(value_in(cl->queue, buffer), 0);
    release_events(gate, first, second);
}

struct relay {
    cl_command_queue queue;
    cl_mem buffer;
    cl_event done;
    int value;
};

static void CL_CALLBACK read_and_signal(cl_event event, cl_int status, void *data)
{
    struct relay *relay = data;
    status |= clEnqueueReadBuffer(relay->queue, relay->buffer, CL_TRUE, 0, sizeof(int), &relay->value, 0,
                                  NULL, NULL);
    status |= clReleaseEvent(event);
    clSetUserEventStatus(relay->done, status);
}

static void a_callback_may_call_the_api(void **state)
{
    struct harness *cl = *state;
    struct relay relay = {cl->queue, harness_buffer(cl, sizeof(int), NULL),
                          MADE(clCreateUserEvent(cl->context, &status))};
    cl_event gate = MADE(clCreateUserEvent(cl->context, &status));
    assert_cl_success(
        clSetEventCallback(fill(cl->queue, relay.buffer, 5, gate), CL_COMPLETE, read_and_signal, &relay));
    assert_cl_success(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_cl_success(clWaitForEvents(1, &relay.done));
    assert_int_equal(relay.value, 5);

    atomic_int late = 9;
    assert_cl_success(clSetEventCallback(gate, CL_SUBMITTED, note_status, &late));
    assert_int_equal(late, CL_SUBMITTED);
    release_events(gate, relay.done);
}

static pthread_mutex_t application_lock = PTHREAD_MUTEX_INITIALIZER;

static void CL_CALLBACK count_under_lock(cl_event event, cl_int status, void *count)
{
    (void)event, (void)status;
    pthread_mutex_lock(&application_lock);
    ++*(atomic_int *)count;
    pthread_mutex_unlock(&application_lock);
}

static void a_waiting_thread_may_hold_the_callbacks_lock(void **state)
{
    struct harness *cl = *state;
    enum {
        CALLBACKS = 200
    }; // more than there are threads
    cl_mem buffer = harness_buffer(cl, sizeof(int), NULL);
    cl_event gate = MADE(clCreateUserEvent(cl->context, &status));
    atomic_int count = 0;
    for (int i = 0; i < CALLBACKS; i++) {
        cl_event event = fill(cl->queue, buffer, i, gate);
        assert_cl_success(
            clSetEventCallback(event, i % 2 ? CL_RUNNING : CL_COMPLETE, count_under_lock, &count));
        release_events(event);
    }
    pthread_mutex_lock(&application_lock);
    assert_cl_success(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_cl_success(clFinish(cl->queue));
    assert_int_equal(value_in(cl->queue, buffer), CALLBACKS - 1);
    pthread_mutex_unlock(&application_lock);
    assert_eventually(count == CALLBACKS);
    release_events(gate);
}

static void a_short_callback_has_run_when_the_wait_returns(void **state)
{
    struct harness *cl = *state;
    cl_mem buffer = harness_buffer(cl, sizeof(int), NULL);
    atomic_int count = 0;
    int late = 0;
    for (int round = 1; round <= 100; round++) {
        cl_event event = fill(cl->queue, buffer, round, NULL);
        assert_cl_success(clSetEventCallback(event, CL_COMPLETE, count_under_lock, &count));
        assert_cl_success(round % 2 ? clFinish(cl->queue) : clWaitForEvents(1, &event));
        late += count != round;
        assert_eventually(count == round);
        release_events(event);
    }
    // One that loses its processor is not short.
    assert_in_range(late, 0, 10);
}

static void profiles_on_the_host_timer(void **state)
{
    struct harness *cl = *state;
    cl_command_queue queue =
        MADE(clCreateCommandQueue(cl->context, cl->device, CL_QUEUE_PROFILING_ENABLE, &status));
    cl_event gate = MADE(clCreateUserEvent(cl->context, &status));
    cl_ulong times[7], opened, device_time;
    assert_cl_success(clGetHostTimer(cl->device, &times[0]));
    cl_event event = fill(queue, harness_buffer(cl, sizeof(int), NULL), 1, gate),
             plain = marker(cl->queue, NULL);
    assert_cl_error(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof opened, &opened, NULL),
                    CL_PROFILING_INFO_NOT_AVAILABLE);
    assert_cl_success(clGetHostTimer(cl->device, &opened));
    assert_cl_success(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_cl_success(clWaitForEvents(2, (cl_event[]){event, plain}));
    assert_cl_success(clGetDeviceAndHostTimer(cl->device, &device_time, &times[6]));
    for (cl_uint i = 0; i < 5; i++)
        times[1 + i] = QUERY(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_QUEUED + i, cl_ulong);
    for (size_t i = 1; i < COUNT(times); i++)
        assert_true(times[i - 1] <= times[i]);
    assert_true(times[1] <= opened && opened <= times[3] && times[5] <= device_time);
    assert_cl_error(clGetEventProfilingInfo(plain, CL_PROFILING_COMMAND_END, sizeof opened, &opened, NULL),
                    CL_PROFILING_INFO_NOT_AVAILABLE);
    release_events(gate, event, plain);
    assert_cl_success(clReleaseCommandQueue(queue));
}

static void a_long_chain_across_queues_takes_no_stack(void **state)
{
    struct harness *cl = *state;
    cl_command_queue other =
        MADE(clCreateCommandQueue(cl->context, cl->device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status));
    cl_event gate = MADE(clCreateUserEvent(cl->context, &status)), last = marker(other, gate);
    for (int i = 0; i < 100000; i++) {
        cl_event next = marker(i / 1000 % 2 ? other : cl->queue, last);
        release_events(last);
        last = next;
    }
    assert_cl_success(clReleaseCommandQueue(other));
    assert_cl_success(clSetUserEventStatus(gate, -5));
    assert_cl_error(clWaitForEvents(1, &last), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    release_events(gate, last);
}

enum {
    THREADS = 32,
    ROUNDS = 60
};

struct worker {
    pthread_t thread;
    const struct harness *cl;
    cl_mem buffer;
    int index;
    int faults;
    atomic_int callbacks;
};

static void CL_CALLBACK count_callback(cl_event event, cl_int status, void *count)
{
    (void)event;
    *(atomic_int *)count += status == CL_COMPLETE;
}

static void *work(void *data)
{
    struct worker *worker = data;
    const struct harness *cl = worker->cl;
    size_t offset = (size_t)worker->index * sizeof(int);
    cl_command_queue own = clCreateCommandQueue(cl->context, cl->device, worker->index % 2, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        int value = worker->index * 1000 + round, result = -1;
        cl_mem scratch = clCreateBuffer(cl->context, CL_MEM_COPY_HOST_PTR, sizeof value, &value, NULL);
        cl_event copied = NULL;
        cl_int status = clEnqueueCopyBuffer(cl->queue, scratch, worker->buffer, 0, offset, sizeof value, 0,
                                            NULL, &copied);
        status |= clReleaseMemObject(scratch);
        status |= clSetEventCallback(copied, CL_COMPLETE, count_callback, &worker->callbacks);
        status |= clEnqueueReadBuffer(own, worker->buffer, round % 2, offset, sizeof result, &result, 1,
                                      &copied, NULL);
        status |= clReleaseEvent(copied);
        status |= clFinish(round % 3 ? own : cl->queue);
        status |= clFinish(own);
        worker->faults += status != CL_SUCCESS || result != value;
    }
    worker->faults += clReleaseCommandQueue(own) != CL_SUCCESS;
    return NULL;
}

static void many_threads_share_a_queue_and_a_buffer(void **state)
{
    struct harness *cl = *state;
    struct worker *workers = harness_allocate(cl, THREADS * sizeof *workers);
    cl_mem buffer = harness_buffer(cl, THREADS * sizeof(int), NULL);
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){.cl = cl, .buffer = buffer, .index = i};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(workers[i].faults, 0);
        assert_eventually(workers[i].callbacks == ROUNDS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_in_order_queue_waits_behind_a_user_event),
        cmocka_unit_test(an_out_of_order_queue_passes_all_but_barriers),
        cmocka_unit_test(a_failure_reaches_only_those_that_wait_for_it),
        cmocka_unit_test(a_callback_may_call_the_api),
        cmocka_unit_test(a_waiting_thread_may_hold_the_callbacks_lock),
        cmocka_unit_test(a_short_callback_has_run_when_the_wait_returns),
        cmocka_unit_test(profiles_on_the_host_timer),
        cmocka_unit_test(a_long_chain_across_queues_takes_no_stack),
        cmocka_unit_test(many_threads_share_a_queue_and_a_buffer),
    };
    return harness_run(tests);
}
