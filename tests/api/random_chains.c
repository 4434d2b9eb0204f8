// One long chain of commands, dealt at random to the queues of every device, with the application flushing,
// polling and waiting at random. Each command must see what the one before it left.
#include "harness/shorthands.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    MAX_DEVICES = 4,
    QUEUES_PER_DEVICE = 3, // with no property, out of order, and profiled
    STEPS = 4000,
    BYTES = 8192,
};

struct chain {
    cl_context context;
    cl_kernel kernel;
    cl_mem buffer;
    cl_event last, gate;
    unsigned chance;
    int value;
    int seen[STEPS], expected[STEPS];
    int relay[BYTES / sizeof(int)];
    atomic_int callbacks;
};

static void CL_CALLBACK count_callback(cl_event event, cl_int status, void *count)
{
    (void)event;
    *(atomic_int *)count -= status == CL_COMPLETE;
}

// A few commands, each after the one before. Only an out-of-order queue needs to be told.
static void add_link(struct chain *chain, cl_command_queue queue, bool is_in_order, int step)
{
    assert_cl_success(clEnqueueBarrierWithWaitList(queue, 1, &chain->last, NULL));
    assert_cl_success(clReleaseEvent(chain->last));
    for (int left = 1 + rand_r(&chain->chance) % 4; left > 0; left--) {
        size_t size = rand_r(&chain->chance) % 2 ? sizeof(int) : BYTES;
        switch (rand_r(&chain->chance) % 8) {
        case 0:
            chain->value = step;
            assert_cl_success(
                clEnqueueFillBuffer(queue, chain->buffer, &step, sizeof step, 0, size, 0, NULL, NULL));
            break;
        case 1:
            assert_cl_success(
                clEnqueueReadBuffer(queue, chain->buffer, CL_FALSE, 0, size, chain->relay, 0, NULL, NULL));
            assert_cl_success(clEnqueueBarrier(queue));
            assert_cl_success(
                clEnqueueWriteBuffer(queue, chain->buffer, CL_FALSE, 0, size, chain->relay, 0, NULL, NULL));
            break;
        case 2:
            assert_cl_success(clEnqueueMigrateMemObjects(queue, 1, &chain->buffer, CL_MIGRATE_MEM_OBJECT_HOST,
                                                         0, NULL, NULL));
            break;
        default:
            chain->value++;
            assert_cl_success(clEnqueueTask(queue, chain->kernel, 0, NULL, NULL));
        }
        if (!is_in_order)
            assert_cl_success(clEnqueueBarrier(queue));
    }
    chain->expected[step] = chain->value;
    assert_cl_success(clEnqueueReadBuffer(queue, chain->buffer, CL_FALSE, 0, sizeof(int), &chain->seen[step],
                                          0, NULL, &chain->last));
}

static void open_gate(struct chain *chain)
{
    if (!chain->gate)
        return;
    assert_cl_success(clSetUserEventStatus(chain->gate, CL_COMPLETE));
    assert_cl_success(clReleaseEvent(chain->gate));
    chain->gate = NULL;
}

static void disturb(struct chain *chain, cl_command_queue queue)
{
    int choice = rand_r(&chain->chance) % 24;
    if (choice <= 3)
        open_gate(chain);
    if (choice == 0) {
        assert_cl_success(clFinish(queue));
    } else if (choice == 1) {
        assert_cl_success(clWaitForEvents(1, &chain->last));
    } else if (choice == 2) {
        assert_eventually(status_of(chain->last) == CL_COMPLETE);
    } else if (choice == 3) {
        chain->gate = MADE(clCreateUserEvent(chain->context, &status));
        assert_cl_success(clEnqueueBarrierWithWaitList(queue, 1, &chain->gate, NULL));
    } else if (choice <= 6) {
        assert_cl_success(clFlush(queue));
    } else if (choice <= 9) {
        chain->callbacks++;
        assert_cl_success(clSetEventCallback(chain->last, CL_COMPLETE, count_callback, &chain->callbacks));
    }
}

static void every_command_sees_the_one_before(void **state)
{
    (void)state;
    static struct chain chain = {.chance = 1};
    cl_device_id devices[MAX_DEVICES];
    cl_uint count;
    assert_cl_success(clGetDeviceIDs(harness_platform(), CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &count));
    count = count < MAX_DEVICES ? count : MAX_DEVICES;
    chain.context = MADE(clCreateContext(NULL, count, devices, NULL, NULL, &status));
    cl_command_queue queues[MAX_DEVICES * QUEUES_PER_DEVICE] = {0};
    cl_uint queue_count = count * QUEUES_PER_DEVICE;
    assert_true(queue_count > 0);
    for (cl_uint i = 0; i < queue_count; i++)
        queues[i] = MADE(clCreateCommandQueue(chain.context, devices[i / QUEUES_PER_DEVICE],
                                              i % QUEUES_PER_DEVICE, &status));
    const char *source = "kernel void k(global int *p) { ++*p; }";
    cl_program program = MADE(clCreateProgramWithSource(chain.context, 1, &source, NULL, &status));
    assert_cl_success(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    chain.kernel = MADE(clCreateKernel(program, "k", &status));
    chain.buffer = MADE(clCreateBuffer(chain.context, CL_MEM_COPY_HOST_PTR, BYTES, chain.relay, &status));
    harness_set_buffer(chain.kernel, 0, chain.buffer);
    assert_cl_success(clEnqueueMarker(queues[0], &chain.last));

    cl_uint at = 0;
    for (int step = 0; step < STEPS; step++) {
        if (rand_r(&chain.chance) % 3 == 0)
            at = (cl_uint)rand_r(&chain.chance) % queue_count;
        add_link(&chain, queues[at], at % QUEUES_PER_DEVICE != CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, step);
        disturb(&chain, queues[at]);
    }
    open_gate(&chain);
    for (cl_uint i = 0; i < queue_count; i++) {
        assert_cl_success(clFinish(queues[i]));
        assert_cl_success(clReleaseCommandQueue(queues[i]));
    }
    assert_memory_equal(chain.seen, chain.expected, sizeof chain.seen);
    assert_eventually(chain.callbacks == 0);
    assert_cl_success(clReleaseEvent(chain.last) | clReleaseMemObject(chain.buffer) |
                      clReleaseKernel(chain.kernel));
    assert_cl_success(clReleaseProgram(program) | clReleaseContext(chain.context));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_command_sees_the_one_before)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
