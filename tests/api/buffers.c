#include "harness/shorthands.h"

#include <stdlib.h>
#include <string.h>

enum {
    SIZE = 1024
};

static unsigned char *counting_bytes(struct harness *cl)
{
    unsigned char *bytes = harness_allocate(cl, SIZE);
    for (size_t i = 0; i < SIZE; i++)
        bytes[i] = (unsigned char)(i * 7 + i / 256);
    return bytes;
}

static void assert_holds(struct harness *cl, cl_mem buffer, const void *expected)
{
    unsigned char actual[SIZE];
    harness_read(cl, buffer, SIZE, actual);
    assert_memory_equal(actual, expected, SIZE);
}

static cl_mem sub_buffer(cl_mem buffer, cl_mem_flags flags, size_t origin, size_t size, cl_int *status)
{
    return clCreateSubBuffer(buffer, flags, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){origin, size},
                             status);
}

static void refuses_bad_buffers(void **state)
{
    struct harness *cl = *state;
    char byte;
    assert_refused(clCreateBuffer(cl->context, 0, 0, NULL, &status), CL_INVALID_BUFFER_SIZE);
    assert_refused(clCreateBuffer(cl->context, 0, SIZE_MAX, NULL, &status), CL_INVALID_BUFFER_SIZE);
    assert_refused(clCreateBuffer(cl->context, 0, 1, &byte, &status), CL_INVALID_HOST_PTR);
    assert_refused(clCreateBuffer(cl->context, CL_MEM_COPY_HOST_PTR, 1, NULL, &status), CL_INVALID_HOST_PTR);
    assert_refused(clCreateBuffer(cl->context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 1, NULL, &status),
                   CL_INVALID_VALUE);
    assert_refused(clCreateBuffer(cl->context, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 1, &byte, &status),
                   CL_INVALID_VALUE);
    assert_refused(
        clCreateBufferWithProperties(cl->context, (cl_mem_properties[]){1, 1, 0}, 0, 1, NULL, &status),
        CL_INVALID_PROPERTY);
}

static void refuses_ranges_that_overflow(void **state)
{
    struct harness *cl = *state;
    unsigned char *bytes = counting_bytes(cl);
    cl_mem buffer = harness_buffer(cl, SIZE, bytes);
    const size_t ranges[][2] = {{SIZE, 1}, {1, SIZE}, {SIZE_MAX, 2}, {2, SIZE_MAX}};
    for (size_t i = 0; i < COUNT(ranges); i++) {
        size_t offset = ranges[i][0], size = ranges[i][1];
        assert_cl_error(clEnqueueWriteBuffer(cl->queue, buffer, CL_TRUE, offset, size, bytes, 0, NULL, NULL),
                        CL_INVALID_VALUE);
        assert_cl_error(clEnqueueCopyBuffer(cl->queue, buffer, buffer, 0, offset, size, 0, NULL, NULL),
                        CL_INVALID_VALUE);
        assert_cl_error(clEnqueueFillBuffer(cl->queue, buffer, "x", 1, offset, size, 0, NULL, NULL),
                        CL_INVALID_VALUE);
        assert_refused(
            clEnqueueMapBuffer(cl->queue, buffer, CL_TRUE, CL_MAP_READ, offset, size, 0, NULL, NULL, &status),
            CL_INVALID_VALUE);
        assert_refused(sub_buffer(buffer, 0, offset, size, &status), CL_INVALID_VALUE);
    }
    // Each of these wraps round to a small number.
    const size_t half = (size_t)1 << 63, boxes[][2][3] = {{{0, half, 0}, {2, 1, 1}},
                                                          {{0}, {2, half + 1, 1}},
                                                          {{0}, {2, 1, half + 1}},
                                                          {{SIZE_MAX}, {2, 1, 1}}};
    for (size_t i = 0; i < COUNT(boxes); i++)
        assert_cl_error(clEnqueueWriteBufferRect(cl->queue, buffer, CL_TRUE, boxes[i][0], (size_t[3]){0},
                                                 boxes[i][1], 0, 0, 0, 0, bytes, 0, NULL, NULL),
                        CL_INVALID_VALUE);
    assert_holds(cl, buffer, bytes);
}

static void writes_copies_and_fills_only_their_ranges(void **state)
{
    struct harness *cl = *state;
    unsigned char *model = counting_bytes(cl);
    cl_mem buffer = harness_buffer(cl, SIZE, model);
    assert_cl_success(clEnqueueWriteBuffer(cl->queue, buffer, CL_FALSE, 3, 6, "hello", 0, NULL, NULL));
    memcpy(model + 3, "hello", 6);
    assert_cl_success(clEnqueueCopyBuffer(cl->queue, buffer, buffer, 0, 100, 100, 0, NULL, NULL));
    memcpy(model + 100, model, 100);
    assert_cl_error(clEnqueueCopyBuffer(cl->queue, buffer, buffer, 0, 99, 100, 0, NULL, NULL),
                    CL_MEM_COPY_OVERLAP);
    assert_cl_success(clEnqueueCopyBuffer(cl->queue, buffer, buffer, SIZE, 0, 0, 0, NULL, NULL));
    for (size_t size = 1; size <= 128; size *= 2) {
        unsigned char pattern[128];
        memcpy(pattern, model + size, size);
        assert_cl_success(
            clEnqueueFillBuffer(cl->queue, buffer, pattern, size, 512, 3 * size, 0, NULL, NULL));
        for (size_t i = 0; i < 3 * size; i++)
            model[512 + i] = pattern[i % size];
        memset(pattern, 0, sizeof pattern); // the call has made its own copy
        assert_holds(cl, buffer, model);
    }
    assert_cl_error(clEnqueueFillBuffer(cl->queue, buffer, "abc", 3, 0, 6, 0, NULL, NULL), CL_INVALID_VALUE);
    assert_cl_error(clEnqueueFillBuffer(cl->queue, buffer, "abc", 4, 2, 8, 0, NULL, NULL), CL_INVALID_VALUE);
}

static size_t byte_of_box(const size_t origin[3], const size_t region[3], size_t index)
{
    return origin[0] + index % region[0] + (origin[1] + index / region[0] % region[1]) * 8 +
           (origin[2] + index / region[0] / region[1]) * 64;
}

static size_t random_below(unsigned *seed, size_t limit)
{
    return (size_t)rand_r(seed) % limit;
}

static void copies_rectangles_unless_they_overlap(void **state)
{
    struct harness *cl = *state;
    unsigned char *model = counting_bytes(cl);
    cl_mem buffer = harness_buffer(cl, SIZE, model);
    unsigned seed = 1, overlaps = 0;
    for (int round = 0; round < 400; round++) {
        size_t from[3], to[3], region[3];
        for (int i = 0; i < 3; i++) {
            from[i] = random_below(&seed, 8);
            to[i] = random_below(&seed, 8);
            region[i] = 1 + random_below(&seed, 7);
        }
        size_t count = region[0] * region[1] * region[2];
        bool is_source[SIZE] = {0}, overlap = false;
        for (size_t i = 0; i < count; i++)
            is_source[byte_of_box(from, region, i)] = true;
        for (size_t i = 0; i < count; i++)
            overlap |= is_source[byte_of_box(to, region, i)];
        assert_cl_error(
            clEnqueueCopyBufferRect(cl->queue, buffer, buffer, from, to, region, 8, 64, 8, 64, 0, NULL, NULL),
            overlap ? CL_MEM_COPY_OVERLAP : CL_SUCCESS);
        for (size_t i = 0; i < count && !overlap; i++)
            model[byte_of_box(to, region, i)] = model[byte_of_box(from, region, i)];
        overlaps += overlap;
        assert_holds(cl, buffer, model);
    }
    assert_in_range(overlaps, 40, 360);
    assert_cl_error(clEnqueueCopyBufferRect(cl->queue, buffer, buffer, (size_t[3]){0}, (size_t[3]){512},
                                            (size_t[]){2, 2, 2}, 8, 64, 16, 64, 0, NULL, NULL),
                    CL_INVALID_VALUE);
}

static void reads_and_writes_rectangles(void **state)
{
    struct harness *cl = *state;
    unsigned char *model = counting_bytes(cl), packed[30], *zeros = harness_allocate(cl, SIZE);
    cl_mem buffer = harness_buffer(cl, SIZE, model);
    const size_t origin[] = {1, 2, 3}, region[] = {5, 3, 2}, corner[3] = {0};
    assert_cl_success(clEnqueueReadBufferRect(cl->queue, buffer, CL_FALSE, origin, corner, region, 8, 64, 0,
                                              0, packed, 0, NULL, NULL));
    assert_cl_success(clEnqueueWriteBufferRect(cl->queue, buffer, CL_TRUE, origin, origin, region, 8, 64, 16,
                                               96, zeros, 0, NULL, NULL));
    for (size_t i = 0; i < sizeof packed; i++) {
        assert_int_equal(packed[i], model[byte_of_box(origin, region, i)]);
        model[byte_of_box(origin, region, i)] = 0;
    }
    assert_holds(cl, buffer, model);
    assert_cl_error(clEnqueueReadBufferRect(cl->queue, buffer, CL_TRUE, origin, corner, region, 4, 64, 0, 0,
                                            packed, 0, NULL, NULL),
                    CL_INVALID_VALUE);
}

static void maps_the_host_pointer_in_place(void **state)
{
    struct harness *cl = *state;
    unsigned char *host = (unsigned char *)harness_allocate(cl, SIZE + 1) + 1, *model = counting_bytes(cl);
    cl_mem buffer = MADE(clCreateBuffer(cl->context, CL_MEM_USE_HOST_PTR, SIZE, host, &status));
    harness_write(cl, buffer, SIZE, model);
    unsigned char *mapped = MADE(clEnqueueMapBuffer(cl->queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                                    10, 20, 0, NULL, NULL, &status));
    assert_ptr_equal(mapped, host + 10);
    assert_memory_equal(mapped, model + 10, 20);
    assert_int_equal(QUERY(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT, cl_uint), 1);
    mapped[5] = model[15] = 0xee;
    assert_cl_error(clEnqueueUnmapMemObject(cl->queue, buffer, host, 0, NULL, NULL), CL_INVALID_VALUE);
    assert_cl_success(clEnqueueUnmapMemObject(cl->queue, buffer, mapped, 0, NULL, NULL));
    assert_cl_error(clEnqueueUnmapMemObject(cl->queue, buffer, mapped, 0, NULL, NULL), CL_INVALID_VALUE);
    assert_holds(cl, buffer, model);
    assert_cl_success(clReleaseMemObject(buffer));
}

static void sub_buffers_share_bytes_and_inherit_flags(void **state)
{
    struct harness *cl = *state;
    unsigned char *model = counting_bytes(cl);
    cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_COPY_HOST_PTR;
    cl_mem buffer = MADE(clCreateBuffer(cl->context, flags, SIZE, model, &status));
    assert_refused(sub_buffer(buffer, 0, 4, 16, &status), CL_MISALIGNED_SUB_BUFFER_OFFSET);
    assert_refused(sub_buffer(buffer, CL_MEM_READ_WRITE, 0, 16, &status), CL_INVALID_VALUE);
    assert_refused(sub_buffer(buffer, CL_MEM_HOST_WRITE_ONLY, 0, 16, &status), CL_INVALID_VALUE);
    cl_mem part = MADE(sub_buffer(buffer, 0, 256, 256, &status));
    assert_refused(sub_buffer(part, 0, 0, 16, &status), CL_INVALID_MEM_OBJECT);
    assert_int_equal(QUERY(clGetMemObjectInfo, part, CL_MEM_FLAGS, cl_mem_flags), flags);
    assert_cl_error(clEnqueueWriteBuffer(cl->queue, part, CL_TRUE, 0, 1, model, 0, NULL, NULL),
                    CL_INVALID_OPERATION);
    assert_refused(clEnqueueMapBuffer(cl->queue, part, CL_TRUE, CL_MAP_WRITE, 0, 1, 0, NULL, NULL, &status),
                   CL_INVALID_OPERATION);
    assert_cl_error(clEnqueueCopyBuffer(cl->queue, buffer, part, 250, 0, 8, 0, NULL, NULL),
                    CL_MEM_COPY_OVERLAP);
    assert_cl_success(clEnqueueCopyBuffer(cl->queue, buffer, part, 0, 4, 8, 0, NULL, NULL));
    memcpy(model + 260, model, 8);
    assert_holds(cl, buffer, model);
    assert_cl_success(clReleaseMemObject(buffer));
    assert_cl_success(clReleaseMemObject(part));
}

static void CL_CALLBACK count_call(cl_mem memory, void *count)
{
    (void)memory;
    ++*(int *)count;
}

static void a_command_keeps_its_buffer(void **state)
{
    struct harness *cl = *state;
    cl_event gate = MADE(clCreateUserEvent(cl->context, &status));
    cl_mem buffer = MADE(clCreateBuffer(cl->context, CL_MEM_COPY_HOST_PTR, 4, "abc", &status));
    int destroyed = 0;
    char text[4];
    assert_cl_success(clSetMemObjectDestructorCallback(buffer, count_call, &destroyed));
    assert_cl_success(clEnqueueReadBuffer(cl->queue, buffer, CL_FALSE, 0, 4, text, 1, &gate, NULL));
    assert_cl_success(clReleaseMemObject(buffer));
    assert_int_equal(destroyed, 0);
    assert_cl_success(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_cl_success(clFinish(cl->queue));
    assert_string_equal(text, "abc");
    assert_int_equal(destroyed, 1);
    assert_cl_success(clReleaseEvent(gate));
}

struct addition {
    int amount;
    void *target;
};

static void CL_CALLBACK add(void *arguments)
{
    const struct addition *addition = arguments;
    *(int *)addition->target += addition->amount;
}

static void runs_native_kernels(void **state)
{
    struct harness *cl = *state;
    bool can =
        QUERY(clGetDeviceInfo, cl->device, CL_DEVICE_EXECUTION_CAPABILITIES, cl_device_exec_capabilities) &
        CL_EXEC_NATIVE_KERNEL;
    int value = 40;
    cl_mem buffer = harness_buffer(cl, sizeof value, &value);
    struct addition addition = {2, buffer};
    const void *location = &addition.target;
    assert_cl_error(clEnqueueNativeKernel(cl->queue, add, &addition, sizeof addition, 1, &buffer, &location,
                                          0, NULL, NULL),
                    can ? CL_SUCCESS : CL_INVALID_OPERATION);
    addition.amount = 100;
    harness_read(cl, buffer, sizeof value, &value);
    assert_int_equal(value, can ? 42 : 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refuses_bad_buffers),
        cmocka_unit_test(refuses_ranges_that_overflow),
        cmocka_unit_test(writes_copies_and_fills_only_their_ranges),
        cmocka_unit_test(copies_rectangles_unless_they_overlap),
        cmocka_unit_test(reads_and_writes_rectangles),
        cmocka_unit_test(maps_the_host_pointer_in_place),
        cmocka_unit_test(sub_buffers_share_bytes_and_inherit_flags),
        cmocka_unit_test(a_command_keeps_its_buffer),
        cmocka_unit_test(runs_native_kernels),
    };
    return harness_run(tests);
}
