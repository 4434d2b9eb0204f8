// Threads and callbacks that call the API on the same objects at once.
#include "harness/shorthands.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum {
    THREADS = 32,
    ROUNDS = 20,
};

static const char *source = "kernel void add(global int *p, int at) { p[at] += 1; }";

struct shared {
    struct harness *cl;
    cl_program program;
    cl_kernel kernel;
    cl_mem buffer;
    pthread_barrier_t start;
    atomic_int arrivals, faults, calls;
};

static cl_int add_at(const struct shared *shared, cl_command_queue queue, cl_kernel kernel, int at)
{
    return clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&shared->buffer) |
           clSetKernelArg(kernel, 1, sizeof at, &at) | clEnqueueTask(queue, kernel, 0, NULL, NULL) |
           clReleaseKernel(kernel);
}

static cl_int use_memory(const struct shared *shared, cl_command_queue queue)
{
    cl_int made = CL_SUCCESS, mapped = CL_SUCCESS;
    cl_mem part =
        clCreateSubBuffer(shared->buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 4}, &made);
    void *address =
        clEnqueueMapBuffer(queue, shared->buffer, CL_FALSE, CL_MAP_READ, 0, 4, 0, NULL, NULL, &mapped);
    return made | mapped | clEnqueueUnmapMemObject(queue, shared->buffer, address, 0, NULL, NULL) |
           clReleaseMemObject(part);
}

static void *share_everything(void *argument)
{
    struct shared *shared = argument;
    const struct harness *cl = shared->cl;
    int index = shared->arrivals++;
    pthread_barrier_wait(&shared->start);
    cl_program own = clCreateProgramWithSource(cl->context, 1, &source, NULL, NULL);
    cl_int status = clBuildProgram(own, 0, NULL, "", NULL, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        cl_kernel kernel = round % 2 ? clCloneKernel(shared->kernel, NULL)
                                     : clCreateKernel(round ? shared->program : own, "add", NULL);
        status |= add_at(shared, cl->queue, kernel, index);
        // Any number of threads may launch one kernel object, as long as none sets its arguments.
        status |= clEnqueueTask(cl->queue, shared->kernel, 0, NULL, NULL);
        status |=
            clRetainProgram(shared->program) | clRetainContext(cl->context) | clRetainCommandQueue(cl->queue);
        status |= use_memory(shared, cl->queue);
        size_t size;
        status |= clGetProgramInfo(shared->program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
        status |= clReleaseProgram(shared->program) | clReleaseContext(cl->context) |
                  clReleaseCommandQueue(cl->queue);
        status |= round % 4 ? clFlush(cl->queue) : clFinish(cl->queue);
    }
    shared->faults += (status | clReleaseProgram(own)) != CL_SUCCESS;
    return NULL;
}

static void prepare(struct shared *shared, struct harness *cl)
{
    shared->cl = cl;
    shared->program = harness_build(cl, source, "");
    shared->kernel = harness_kernel(cl, shared->program, "add");
    shared->buffer = harness_buffer(cl, (THREADS + 1) * sizeof(int), NULL);
    harness_set_buffer(shared->kernel, 0, shared->buffer);
    harness_set_value(shared->kernel, 1, cl_int, THREADS);
}

static void many_threads_share_every_kind_of_object(void **state)
{
    struct shared shared = {0};
    prepare(&shared, *state);
    pthread_barrier_init(&shared.start, NULL, THREADS);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, share_everything, &shared), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(shared.faults, 0);
    int counts[THREADS + 1];
    harness_read(shared.cl, shared.buffer, sizeof counts, counts);
    for (int i = 0; i <= THREADS; i++)
        assert_int_equal(counts[i], i < THREADS ? ROUNDS : THREADS * ROUNDS);
    assert_int_equal(QUERY(clGetProgramInfo, shared.program, CL_PROGRAM_REFERENCE_COUNT, cl_uint), 1);
}

// Makes objects, launches, and waits.
static void call_the_api(struct shared *shared)
{
    cl_command_queue queue = clCreateCommandQueue(shared->cl->context, shared->cl->device, 0, NULL);
    cl_int status = add_at(shared, queue, clCreateKernel(shared->program, "add", NULL), 0);
    shared->faults +=
        (status | use_memory(shared, queue) | clFinish(queue) | clReleaseCommandQueue(queue)) != CL_SUCCESS;
    shared->calls++;
}

static void CL_CALLBACK after_build(cl_program program, void *shared)
{
    cl_kernel kernel = clCreateKernel(program, "add", NULL);
    ((struct shared *)shared)->faults += (clReleaseKernel(kernel) | clReleaseProgram(program)) != CL_SUCCESS;
    call_the_api(shared);
}

static void CL_CALLBACK after_event(cl_event event, cl_int status, void *shared)
{
    ((struct shared *)shared)->faults +=
        (status | clWaitForEvents(1, &event) | clReleaseEvent(event)) != CL_SUCCESS;
    call_the_api(shared);
}

static void CL_CALLBACK after_memory(cl_mem memory, void *shared)
{
    (void)memory;
    call_the_api(shared);
}

static void CL_CALLBACK after_context(cl_context context, void *shared)
{
    (void)context;
    call_the_api(shared);
}

static void every_kind_of_callback_may_call_the_api(void **state)
{
    struct harness *cl = *state;
    struct shared shared = {0};
    prepare(&shared, cl);
    cl_context context = MADE(clCreateContext(NULL, 1, &cl->device, NULL, NULL, &status));
    assert_cl_success(clSetContextDestructorCallback(context, after_context, &shared));
    cl_program program = MADE(clCreateProgramWithSource(context, 1, &source, NULL, &status));
    assert_cl_success(clBuildProgram(program, 0, NULL, "", after_build, &shared));

    // The command holds the last reference to each of these, so each callback comes from within the library.
    cl_command_queue queue = MADE(clCreateCommandQueue(context, cl->device, 0, &status));
    cl_mem buffer = MADE(clCreateBuffer(context, 0, sizeof(int), NULL, &status));
    cl_event gate = MADE(clCreateUserEvent(context, &status)), filled;
    assert_cl_success(clSetMemObjectDestructorCallback(buffer, after_memory, &shared));
    assert_cl_success(clEnqueueFillBuffer(queue, buffer, "", 1, 0, sizeof(int), 1, &gate, &filled));
    assert_cl_success(clSetEventCallback(filled, CL_COMPLETE, after_event, &shared));
    assert_cl_success(clReleaseMemObject(buffer) | clReleaseCommandQueue(queue) | clReleaseContext(context));
    assert_cl_success(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_cl_success(clReleaseEvent(gate));

    assert_eventually(shared.calls == 4);
    assert_int_equal(shared.faults, 0);
    int count;
    harness_read(cl, shared.buffer, sizeof count, &count);
    assert_int_equal(count, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_threads_share_every_kind_of_object),
        cmocka_unit_test(every_kind_of_callback_may_call_the_api),
    };
    return harness_run(tests);
}
