// Copies between global and local memory, with more and with fewer elements than the group has work-items.

#include "harness/harness.h"

#include <string.h>

enum {
    GROUPS = 6,
    MOST = 100, // elements for each group
    STRIDE = 3,
};

// Between the copies the elements are reversed, so each work-item sees what others copied.
static const char source[] = "kernel void k(const global T *in, global T *out, int count) {\n"
                             "    local T dense[100], gathered[100], mixed[100];\n"
                             "    in += 300 * get_group_id(0);\n"
                             "    out += 400 * get_group_id(0);\n"
                             "    prefetch(in, count);\n"
                             "    event_t events[2];\n"
                             "    events[0] = async_work_group_copy(dense, in, count, 0);\n"
                             "    events[1] = async_work_group_strided_copy(gathered, in, count, 3, 0);\n"
                             "    wait_group_events(2, events);\n"
                             "    for (int i = get_local_id(1) * 7 + get_local_id(0); i < count; i += 21)\n"
                             "        mixed[i] = gathered[count - 1 - i];\n"
                             "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                             "    event_t event = async_work_group_copy(out, mixed, count, 0);\n"
                             "    event = async_work_group_strided_copy(out + 100, dense, count, 3, event);\n"
                             "    wait_group_events(1, &event);\n"
                             "}\n";

struct type {
    const char *options;
    size_t size;
    size_t meaningful; // bytes
};

static void check_copies(struct harness *cl, cl_kernel kernel, const struct type *type, int count)
{
    size_t size = type->size;
    unsigned char *in = harness_allocate(cl, GROUPS * STRIDE * MOST * size);
    for (size_t i = 0; i < GROUPS * STRIDE * MOST * size; i++)
        in[i] = 1 + (i % 113);
    size_t out_size = GROUPS * (1 + STRIDE) * MOST * size;
    unsigned char *out = harness_allocate(cl, out_size);
    unsigned char *expected = harness_allocate(cl, out_size);
    cl_mem buffer = harness_buffer(cl, out_size, NULL);
    harness_set_buffer(kernel, 0, harness_buffer(cl, GROUPS * STRIDE * MOST * size, in));
    harness_set_buffer(kernel, 1, buffer);
    harness_set_value(kernel, 2, cl_int, count);
    harness_launch(cl, kernel, 2, (size_t[]){7 * GROUPS, 3}, (size_t[]){7, 3});
    harness_read(cl, buffer, out_size, out);

    for (size_t group = 0; group < GROUPS; group++) {
        const unsigned char *from = in + (group * STRIDE * MOST * size);
        unsigned char *to = expected + (group * (1 + STRIDE) * MOST * size);
        for (int i = 0; i < count; i++) {
            memcpy(to + (i * size), from + ((count - 1 - i) * STRIDE * size), size);
            memcpy(to + ((MOST + (i * STRIDE)) * size), from + (i * size), size);
        }
    }
    for (size_t offset = 0; offset < out_size; offset += size)
        assert_memory_equal(out + offset, expected + offset, type->meaningful);
}

static void copies_every_element_and_no_more(void **state)
{
    struct harness *cl = *state;
    static const struct type types[] = {
        {"-DT=char", 1, 1},
        {"-DT=float", 4, 4},
        {"-DT=short3 -cl-std=CL3.0", 8, 6},
        {"-DT=ulong8", 64, 64},
    };
    for (size_t i = 0; i < sizeof types / sizeof types[0]; i++) {
        cl_kernel kernel = harness_kernel(cl, harness_build(cl, source, types[i].options), "k");
        check_copies(cl, kernel, &types[i], 0);
        check_copies(cl, kernel, &types[i], 5);
        check_copies(cl, kernel, &types[i], MOST);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(copies_every_element_and_no_more)};
    return harness_run(tests);
}
