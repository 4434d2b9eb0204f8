// The work-item functions, barriers, and the memory that a work-group and a work-item have to themselves.

#include "harness/harness.h"

#include <fenv.h>
#include <pthread.h>

static const char queries[] =
    "#define PLACE(d) (get_global_id(d) - get_global_offset(d))\n"
    "#define INDEX ((PLACE(2) * get_global_size(1) + PLACE(1)) * get_global_size(0) + PLACE(0))\n"
    "kernel void ask_range(global ulong *out, uint dimensions) {\n"
    "    out += 32 * INDEX;\n"
    "    for (uint d = 0; d < dimensions; d++, out += 8) {\n"
    "        out[0] = get_work_dim(); out[1] = get_global_id(d);\n"
    "        out[2] += get_global_size(d); out[3] = get_global_offset(d);\n"
    "    }\n"
    "}\n"
    "kernel void ask_group(global ulong *out, uint dimensions) {\n"
    "    ask_range(out, dimensions);\n"
    "    out += 32 * INDEX;\n"
    "    for (uint d = 0; d < dimensions; d++, out += 8) {\n"
    "        out[4] = get_local_size(d); out[5] = get_local_id(d);\n"
    "        out[6] = get_group_id(d); out[7] = get_num_groups(d);\n"
    "    }\n"
    "}\n";

// The fourth dimension is there to be out of range.
static const struct range {
    cl_uint dimensions;
    size_t offset[4];
    size_t global[4];
    size_t local[4]; // 0 leaves it to the device
} ranges[] = {
    {1, {0}, {1, 1, 1, 1}, {1, 1, 1, 1}},
    {1, {5}, {1001, 1, 1, 1}, {143, 1, 1, 1}},
    {1, {0}, {1009, 1, 1, 1}},
    {1, {(1UL << 32) - 20}, {64, 1, 1, 1}, {32, 1, 1, 1}},
    {2, {7, 1UL << 40}, {66, 15, 1, 1}, {33, 5, 1, 1}},
    {2, {0}, {1, 300, 1, 1}},
    {3, {1, 2, 3}, {12, 6, 10, 1}, {4, 3, 2, 1}},
    {3, {0}, {70, 9, 3, 1}},
};

static void check_range(struct harness *cl, cl_kernel kernel, const struct range *range, bool asks_group)
{
    size_t items = range->global[0] * range->global[1] * range->global[2];
    cl_ulong(*out)[4][8] = harness_allocate(cl, items * sizeof *out);
    cl_mem buffer = harness_buffer(cl, items * sizeof *out, NULL);
    harness_set_buffer(kernel, 0, buffer);
    harness_set_value(kernel, 1, cl_uint, 4);
    assert_cl_success(clEnqueueNDRangeKernel(cl->queue, kernel, range->dimensions, range->offset,
                                             range->global, range->local[0] ? range->local : NULL, 0, NULL,
                                             NULL));
    harness_read(cl, buffer, items * sizeof *out, out);
    for (size_t item = 0; item < items; item++) {
        for (size_t d = 0, rest = item; d < 4; rest /= range->global[d++]) {
            size_t place = rest % range->global[d];
            cl_ulong expected[8] = {range->dimensions, range->offset[d] + place, range->global[d],
                                    range->offset[d]};
            if (asks_group) {
                size_t local = range->local[0] ? range->local[d] : out[0][d][4];
                assert_true(local && range->global[d] % local == 0);
                expected[4] = local;
                expected[5] = place % local;
                expected[6] = place / local;
                expected[7] = range->global[d] / local;
            }
            assert_memory_equal(out[item][d], expected, sizeof expected);
        }
    }
}

static void work_items_know_their_place(void **state)
{
    struct harness *cl = *state;
    cl_program program = harness_build(cl, queries, "");
    cl_kernel ask_range = harness_kernel(cl, program, "ask_range");
    cl_kernel ask_group = harness_kernel(cl, program, "ask_group");
    for (size_t i = 0; i < sizeof ranges / sizeof ranges[0]; i++) {
        check_range(cl, ask_range, &ranges[i], false);
        check_range(cl, ask_group, &ranges[i], true);
    }
}

static void linear_ids_count_along_rows(void **state)
{
    struct harness *cl = *state;
    const char *source = "kernel void k(global uint *out) {\n"
                         "    out[get_global_linear_id()] = 100 * get_enqueued_local_size(1) + "
                         "get_local_linear_id();\n"
                         "}\n";
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, source, "-cl-std=CL3.0"), "k");
    cl_uint out[4][6][10];
    cl_mem buffer = harness_buffer(cl, sizeof out, NULL);
    harness_set_buffer(kernel, 0, buffer);
    assert_cl_success(clEnqueueNDRangeKernel(cl->queue, kernel, 3, (size_t[]){9, 8, 7}, (size_t[]){10, 6, 4},
                                             (size_t[]){5, 3, 2}, 0, NULL, NULL));
    harness_read(cl, buffer, sizeof out, out);
    for (unsigned i = 0; i < 240; i++) {
        unsigned x = i % 10;
        unsigned y = i / 10 % 6;
        unsigned z = i / 60;
        assert_int_equal(out[z][y][x], 300 + (z % 2 * 15) + (y % 3 * 5) + (x % 5));
    }
}

static void local_variables_and_arguments_are_apart(void **state)
{
    struct harness *cl = *state;
    const char *source = "kernel void k(global int *out, local char *bytes, local long16 *wide) {\n"
                         "    local int own[61];\n"
                         "    int i = get_local_id(0), mirror = 60 - i;\n"
                         "    own[i] = get_global_id(0); bytes[i] = i; wide[i] = 2 * i;\n"
                         "    write_mem_fence(CLK_LOCAL_MEM_FENCE);\n"
                         "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                         "    read_mem_fence(CLK_GLOBAL_MEM_FENCE);\n"
                         "    out[get_global_id(0)] = own[mirror] + bytes[mirror] + wide[mirror].sf +\n"
                         "                            (size_t)wide % sizeof(long16);\n"
                         "}\n";
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, source, ""), "k");
    cl_int out[61 * 200];
    cl_mem buffer = harness_buffer(cl, sizeof out, NULL);
    harness_set_buffer(kernel, 0, buffer);
    harness_set_local(kernel, 1, 61);
    harness_set_local(kernel, 2, 61 * sizeof(cl_long16));
    harness_launch_1d(cl, kernel, 61 * 200, 61);
    harness_read(cl, buffer, sizeof out, out);
    for (int i = 0; i < 61 * 200; i++)
        assert_int_equal(out[i], (i / 61 * 61) + (4 * (60 - (i % 61))));
}

struct odd_thread {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_int status;
    int rounding_after;
};

static void *launch_rounding_down(void *data)
{
    struct odd_thread *thread = data;
    fesetround(FE_DOWNWARD);
    thread->status =
        clEnqueueNDRangeKernel(thread->queue, thread->kernel, 1, NULL, (size_t[]){3}, NULL, 0, NULL, NULL);
    thread->status |= clFinish(thread->queue);
    thread->rounding_after = fegetround();
    return NULL;
}

static void a_kernel_depends_on_nothing_of_the_launching_thread(void **state)
{
    struct harness *cl = *state;
    const char *source = "kernel void k(global float *out, int step) {\n"
                         "    float large[COUNT];\n"
                         "    for (int i = 0; i < COUNT; i++) large[i * step % COUNT] = i;\n"
                         "    out[get_global_id(0)] = large[3 * step] + 0x1p24f;\n"
                         "}\n";
    const char *options = harness_runs_on_host(cl) ? "-DCOUNT=100000" : "-DCOUNT=400";
    struct odd_thread thread = {cl->queue, harness_kernel(cl, harness_build(cl, source, options), "k")};
    cl_float out[3];
    cl_mem buffer = harness_buffer(cl, sizeof out, NULL);
    harness_set_buffer(thread.kernel, 0, buffer);
    harness_set_value(thread.kernel, 1, cl_int, 7);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    pthread_t handle;
    assert_int_equal(pthread_create(&handle, &attributes, launch_rounding_down, &thread), 0);
    pthread_join(handle, NULL);
    pthread_attr_destroy(&attributes);

    assert_cl_success(thread.status);
    assert_int_equal(thread.rounding_after, FE_DOWNWARD);
    harness_read(cl, buffer, sizeof out, out);
    assert_true(out[0] == 0x1p24F + 4 && out[2] == out[0]);
}

static void one_buffer_may_be_two_arguments(void **state)
{
    struct harness *cl = *state;
    const char *source = "kernel void k(global int *a, global int *b) {\n"
                         "    size_t i = get_global_id(0);\n"
                         "    a[i] = 1; b[i] = 20; a[i] += 300;\n"
                         "}\n";
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, source, ""), "k");
    cl_int out[100];
    cl_mem buffers[] = {harness_buffer(cl, sizeof out, NULL), harness_buffer(cl, sizeof out, NULL)};
    for (int launch = 0; launch < 4; launch++) {
        bool same = launch % 2;
        harness_set_buffer(kernel, 0, buffers[0]);
        harness_set_buffer(kernel, 1, buffers[!same]);
        harness_launch_1d(cl, kernel, 100, 0);
        harness_read(cl, buffers[0], sizeof out, out);
        assert_int_equal(out[launch * 33], same ? 320 : 301);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_items_know_their_place),
        cmocka_unit_test(linear_ids_count_along_rows),
        cmocka_unit_test(local_variables_and_arguments_are_apart),
        cmocka_unit_test(a_kernel_depends_on_nothing_of_the_launching_thread),
        cmocka_unit_test(one_buffer_may_be_two_arguments),
    };
    return harness_run(tests);
}
