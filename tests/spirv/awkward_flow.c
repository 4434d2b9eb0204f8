// Control flow that a device whose lanes run in step cannot take as it is written.
#include "harness/harness.h"

#include <stdio.h>

#define GROUP 32
#define ITEMS (2 * GROUP)
#define CHAIN 120
#define SOURCE_BYTES (64 << 10)

// Runs k(global uint *results), and returns those.
static const cl_uint *run(struct harness *cl, const char *source)
{
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, source, ""), "k");
    cl_uint *results = harness_allocate(cl, sizeof(cl_uint[ITEMS]));
    harness_launch_on(cl, kernel, results, sizeof(cl_uint[ITEMS]), (size_t)ITEMS, GROUP);
    return results;
}

static cl_uint walk_two_entries(cl_uint x, cl_uint steps)
{
    for (bool skips_first = x & 1;; skips_first = false) {
        if (!skips_first)
            x = x * 3 + 1;
        x ^= x >> 2;
        if (!steps--)
            return x;
    }
}

static void a_loop_with_two_entries(void **state)
{
    const cl_uint *results = run(*state, "kernel void k(global uint *p) {"
                                         "    uint x = get_global_id(0), steps = x % 7;"
                                         "    if (x & 1) goto second;"
                                         "first: x = x * 3 + 1;"
                                         "second: x ^= x >> 2;"
                                         "    if (steps--) goto first;"
                                         "    p[get_global_id(0)] = x;"
                                         "}");
    for (cl_uint i = 0; i < ITEMS; i++)
        assert_int_equal(results[i], walk_two_entries(i, i % 7));
}

// Each work-item goes round a different number of times between two barriers, and one cycle holds it all.
static void barriers_in_an_irreducible_loop(void **state)
{
    const cl_uint *results =
        run(*state, "kernel void k(global uint *p) {"
                    "    local uint shared[32];"
                    "    uint id = get_local_id(0), x = get_global_id(0), steps = id % 5;"
                    "    uint rounds = 3 + get_group_id(0);"
                    "    if (x & 1) goto second;"
                    "first: x = x * 3 + 1;"
                    "second: x ^= x >> 2;"
                    "    if (steps--) goto first;"
                    "    shared[id] = x;"
                    "    barrier(CLK_LOCAL_MEM_FENCE);"
                    "    x = shared[(id + 11) % 32];"
                    "    barrier(CLK_LOCAL_MEM_FENCE);"
                    "    steps = x % 5;"
                    "    if (--rounds) { if (x & 1) goto second; goto first; }"
                    "    p[get_global_id(0)] = x;"
                    "}");
    for (cl_uint group = 0; group < ITEMS / GROUP; group++) {
        cl_uint values[GROUP], shared[GROUP];
        for (cl_uint round = 0; round < 3 + group; round++) {
            for (cl_uint i = 0; i < GROUP; i++)
                shared[i] = round ? walk_two_entries(values[i], values[i] % 5)
                                  : walk_two_entries(group * GROUP + i, i % 5);
            for (cl_uint i = 0; i < GROUP; i++)
                values[i] = shared[(i + 11) % GROUP];
        }
        assert_memory_equal(results + (size_t)group * GROUP, values, sizeof(values));
    }
}

static cl_uint climb(cl_uint *x, cl_uint item)
{
    for (cl_uint step = 0; step < CHAIN; step++) {
        *x = *x * 5 + step;
        if ((*x >> 3) % 61 == item % 61)
            return step;
    }
    return CHAIN;
}

// Each exit puts all that follows it one level deeper.
static void a_long_chain_of_exits_between_barriers(void **state)
{
    struct harness *cl = *state;
    char *source = harness_allocate(cl, SOURCE_BYTES);
    int length = sprintf(source, "kernel void k(global uint *p) {"
                                 "    local uint shared[32];"
                                 "    uint item = get_global_id(0), id = get_local_id(0), x = item;"
                                 "    for (uint round = 0; round < 2 + get_group_id(0); round++) {");
    for (int step = 0; step < CHAIN; step++)
        length += sprintf(source + length,
                          "x = x * 5 + %d; if ((x >> 3) %% 61 == item %% 61) { p[item] += %d; goto done; }",
                          step, step);
    sprintf(source + length,
            "        p[item] += %d;"
            "done:   shared[id] = x; barrier(CLK_LOCAL_MEM_FENCE);"
            "        x = shared[31 - id]; barrier(CLK_LOCAL_MEM_FENCE);"
            "    }"
            "}",
            CHAIN);
    const cl_uint *results = run(cl, source);
    for (cl_uint group = 0; group < ITEMS / GROUP; group++) {
        cl_uint shared[GROUP], next[GROUP], sums[GROUP] = {0};
        for (cl_uint round = 0; round < 2 + group; round++) {
            for (cl_uint i = 0; i < GROUP; i++) {
                next[i] = round ? shared[GROUP - 1 - i] : group * GROUP + i;
                sums[i] += climb(&next[i], group * GROUP + i);
            }
            for (cl_uint i = 0; i < GROUP; i++)
                shared[i] = next[i];
        }
        assert_memory_equal(results + (size_t)group * GROUP, sums, sizeof(sums));
    }
}

// Each work-item adds to a sum under a lock, in the two ways that such code is written.
static void lanes_share_a_lock(void **state)
{
    const cl_uint *results = run(*state, "kernel void k(volatile global uint *p) {"
                                         "    volatile local uint lock, sum;"
                                         "    if (!get_local_id(0)) lock = sum = 0;"
                                         "    barrier(CLK_LOCAL_MEM_FENCE);"
                                         "    for (uint round = 0; round <= get_local_id(0) % 3; round++) {"
                                         "        while (atomic_xchg(&lock, 1));"
                                         "        sum += get_local_id(0);"
                                         "        mem_fence(CLK_LOCAL_MEM_FENCE);"
                                         "        atomic_xchg(&lock, 0);"
                                         "    }"
                                         "    barrier(CLK_LOCAL_MEM_FENCE);"
                                         "    for (bool done = false; !done;) {"
                                         "        if (atomic_cmpxchg(p, 0, 1)) continue;"
                                         "        mem_fence(CLK_GLOBAL_MEM_FENCE);"
                                         "        p[1] += sum;"
                                         "        mem_fence(CLK_GLOBAL_MEM_FENCE);"
                                         "        done = atomic_xchg(p, 0);"
                                         "    }"
                                         "}");
    cl_uint sum = 0;
    for (cl_uint i = 0; i < GROUP; i++)
        sum += i * (i % 3 + 1);
    assert_int_equal(results[1], sum * ITEMS);
}

static void a_loop_of_many_turns(void **state)
{
    const cl_uint *results = run(*state, "kernel void k(global uint *p) {"
                                         "    uint x = get_global_id(0);"
                                         "    for (uint i = 100000 + x; i; i--) x = x * 3 + i;"
                                         "    p[get_global_id(0)] = x;"
                                         "}");
    for (cl_uint item = 0; item < ITEMS; item++) {
        cl_uint x = item;
        for (cl_uint i = 100000 + item; i; i--)
            x = x * 3 + i;
        assert_int_equal(results[item], x);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_with_two_entries),
        cmocka_unit_test(barriers_in_an_irreducible_loop),
        cmocka_unit_test(a_long_chain_of_exits_between_barriers),
        cmocka_unit_test(lanes_share_a_lock),
        cmocka_unit_test(a_loop_of_many_turns),
    };
    return harness_run(tests);
}
