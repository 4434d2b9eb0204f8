// ALSIKE_CHECK=bounds: each kind of mistake is named and skipped, and what is right passes in silence.
#include "failures.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef WIDTH
#define WIDTH ""
#endif

enum {
    ITEMS = 16,
    GROUP = 8,
    GUARD = 32, // elements on each side of a buffer, which keeps it aligned
    UNTOUCHED = 0x5a5a5a5a,
};

// `a` has ITEMS elements, and `shared` GROUP. The body is on line 3.
#define KERNEL(before, body)                                                                                 \
    before "\nkernel void k(global int *a, constant int *c, local int *shared, int n) {"                     \
           " int i = get_global_id(0), l = get_local_id(0);\n" body "\n}"

struct scene {
    const char *name;
    const char *source;
    const char *message; // NULL if the kernel is right
    int last;            // a[ITEMS - 1] afterwards; it starts as ITEMS - 1
};

static const struct scene scenes[] = {
    {"write_past_the_end", KERNEL("", "a[i + 1] = 7;"),
     "alsike: <source>:3: kernel k, work-item 15: write of 4 bytes at offset 64 of global argument 0 'a', "
     "which has 64 bytes\n    a[i + 1] = 7;\nalsike: kernel k failed: 1 access was out of bounds\n",
     7},
    {"read_before_the_start_gives_zero", KERNEL("", "if (i == 15) a[i] = a[i - 16] + 1;"),
     "work-item 15: read of 4 bytes at offset -4 of global argument 0 'a'", 1},
    {"every_access_counts", KERNEL("", "a[i + n * 100000000L] = 1;"), "16 accesses were out of bounds", 15},
    {"constant_argument", KERNEL("", "a[i] = c[i + 1];"), "offset 64 of constant argument 1 'c'", 0},
    {"constant_variable", KERNEL("constant int table[15] = {1, 2};", "a[i] = table[i];"),
     "read of 4 bytes at offset 60 of constant variable 'table', which has 60 bytes", 0},
    {"local_argument", KERNEL("", "if (i == 7) shared[l + 1] = 1;"),
     "offset 32 of local argument 2 'shared', which has 32 bytes", 15},
    {"local_variable_beside_another",
     KERNEL("", "local int x[8], y[8]; y[l] = 3; x[l + (i == 15)] = 4; barrier(1); a[i] = y[0];"),
     "offset 32 of local variable 'x'", 3},
    {"private_array", KERNEL("", "int own[4] = {0}; own[i == 15 ? 4 : 0] = 1; a[i] = own[0];"),
     "work-item 15: write of 4 bytes at offset 16 of private variable 'own', which has 16 bytes", 0},
    {"private_array_at_a_fixed_place", KERNEL("", "int own[4] = {0}; *(own + 4) = 1; a[i] = own[0];"),
     "offset 16 of private variable 'own'", 0},
    {"vector_that_straddles_the_end", KERNEL("", "if (i == 15) vstore4((int4)9, 0, a + 13);"),
     "<source>:3: kernel k, work-item 15: write of 16 bytes at offset 52", 15},
    {"atomic", KERNEL("", "atomic_inc(a + i + 1);"), "atomic update of 4 bytes at offset 64", 16},
    {"compare_and_swap_loop_ends",
     KERNEL("", "int e = 1; if (i == 15) while (!atomic_compare_exchange_weak((global atomic_int *)a + 16, "
                "&e, 2));"),
     "atomic update of 4 bytes at offset 64", 15},
    {"structure",
     KERNEL("struct s { int v[6]; };", "global struct s *p = (global void *)a; if (!i) p[2] = p[0];"),
     "write of 24 bytes at offset 48", 15},
    {"asynchronous_copy",
     KERNEL("", "event_t e = async_work_group_copy(shared, a + 9, 8, 0); wait_group_events(1, &e);"),
     "<source>:3: kernel k, work-item", 15},
    {"pointer_chosen_at_run_time",
     KERNEL("", "int own[2]; int *p = i == 15 ? (int *)own : (int *)a; p[i] = 5;"),
     "offset 60 of private variable 'own'", 15},
    {"pointer_that_walks", KERNEL("", "if (!i) for (global int *p = a; p <= a + n; p++) *p = 2;"),
     "offset 64 of global argument 0", 2},
    {"function_that_stays_a_call",
     KERNEL("__attribute__((noinline)) void set(int *p, int i) { p[i] = 1; }",
            "int own[15]; set(own, i); set(a, i);"),
     "<source>:1: kernel k, work-item 15: write of 4 bytes at offset 60 of private variable 'own'", 1},
    {"pointer_in_a_structure", KERNEL("struct s { global int *p; };", "struct s v = {a}; v.p[i + 1] = 6;"),
     "offset 64 of global argument 0 'a'", 6},
    {"pointer_from_memory", KERNEL("", "global int *p[] = {a, a + 1}; p[n & 1][i + 1] = 6;"),
     "offset 64 of argument 0 'a'", 6},
    {"pointer_from_nowhere", KERNEL("", "a[i] = *(global int *)(size_t)n;"),
     "read of 4 bytes at address 0x10, which is in no object", 0},
    {"program_scope_variable", KERNEL("global int counts[15];", "counts[i] = 1;"),
     "offset 60 of the block of program-scope variables", 15},
    {"line_directive", KERNEL("#line 40 \"real.cl\"", "a[i + 1] = 7;"), "alsike: real.cl:41: kernel k", 7},
    {"barrier_that_some_skip", KERNEL("", "if (i != 11) barrier(CLK_LOCAL_MEM_FENCE);"),
     "<source>:3: kernel k, work-item 8: only 7 of the group's 8 work-items reach this barrier", 15},
    {"barrier_that_half_reach_twice", KERNEL("", "for (int j = 0; j < l / 4 * n / 8; j++) barrier(1);"),
     "only 4 of the group's 8", 15},
    {"two_barriers", KERNEL("void f(void) { barrier(1); }", "if (i < 2) f(); else barrier(1);"),
     "work-items reach this barrier", 15},
    {"barrier_in_an_uneven_loop", KERNEL("", "for (int j = 0; j < 2 + l / 4; j++) barrier(1);"),
     "2 work-groups did not keep together", 15},

    {"pointers_may_stray_and_return",
     KERNEL("", "global int *p = a - 100; p[i + 100] = i < n - 1 ? a[15] : 3;"), NULL, 3},
    {"barriers_that_whole_groups_skip",
     KERNEL("", "for (int j = 0; j < get_group_id(0); j++) barrier(1); a[i] = work_group_reduce_add(1);"),
     NULL, 8},
    {"rounded_addresses", KERNEL("", "*(global int *)((size_t)((global char *)(a + i) + 3) & ~3) = 4;"), NULL,
     4},
    {"built_ins_with_pointers",
     KERNEL("", "float whole; a[i] = (int)fract(i + 0.5f, &whole) + (int)whole + vload3(0, c + 13).z;"), NULL,
     30},
    {"sub_groups", KERNEL("", "shared[l] = i; a[i] = sub_group_reduce_add(c[i]);"), NULL, 92},
};

static void check_scene(void **state)
{
    struct harness *cl = *state;
    const struct scene *scene = cl->parameter;
    cl_int *memory = harness_allocate(cl, (ITEMS + 2 * GUARD) * sizeof(cl_int)), *values = memory + GUARD;
    for (int i = -GUARD; i < ITEMS + GUARD; i++)
        values[i] = i >= 0 && i < ITEMS ? i : UNTOUCHED;
    cl_mem buffer = clCreateBuffer(cl->context, CL_MEM_USE_HOST_PTR, ITEMS * sizeof(cl_int), values, NULL);
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, scene->source, "-cl-std=CL3.0 -w"), "k");
    harness_set_buffer(kernel, 0, buffer);
    harness_set_buffer(kernel, 1, harness_buffer(cl, ITEMS * sizeof(cl_int), values));
    harness_set_local(kernel, 2, GROUP * sizeof(cl_int));
    harness_set_value(kernel, 3, cl_int, ITEMS);

    struct outcome outcome = launch_and_listen(cl, kernel, 1, (size_t[]){ITEMS}, (size_t[]){GROUP});
    assert_cl_success(clReleaseMemObject(buffer));
    if (scene->message)
        assert_contains(outcome.message, scene->message);
    else
        assert_string_equal(outcome.message, "");
    assert_int_equal(outcome.status, scene->message ? CL_OUT_OF_RESOURCES : CL_COMPLETE);
    assert_int_equal(values[ITEMS - 1], scene->last);
    for (int i = 0; i < GUARD; i++)
        assert_true(values[-1 - i] == UNTOUCHED && values[ITEMS + i] == UNTOUCHED);
}

static cl_kernel make_poke(struct harness *cl)
{
    static const char source[] = "kernel void poke(global int *p, int at) {\n"
                                 "    if (get_global_id(0) == 2 && get_global_id(1) == 1) p[at] = 1; }";
    return harness_kernel(cl, harness_build(cl, source, ""), "poke");
}

static const char *poke(struct harness *cl, cl_kernel kernel, cl_int at)
{
    harness_set_value(kernel, 1, cl_int, at);
    return launch_and_listen(cl, kernel, 2, (size_t[]){4, 4}, NULL).message;
}

static void sub_buffers_end_where_they_say(void **state)
{
    struct harness *cl = *state;
    cl_kernel kernel = make_poke(cl);
    cl_mem part = clCreateSubBuffer(harness_buffer(cl, 1024, NULL), 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){256, 16}, NULL);
    harness_set_buffer(kernel, 0, part);
    assert_contains(poke(cl, kernel, 4), "work-item (2, 1): write of 4 bytes at offset 16");
    assert_contains(poke(cl, kernel, -1), "offset -4");
    assert_string_equal(poke(cl, kernel, 3), "");
    assert_cl_success(clReleaseMemObject(part));
    harness_set_buffer(kernel, 0, NULL);
    assert_contains(poke(cl, kernel, 3), "offset 12 of global argument 0 'p', which is NULL");
}

static void shared_pointers_reach_their_whole_allocation(void **state)
{
    struct harness *cl = *state;
    cl_kernel kernel = make_poke(cl);
    cl_int *shared = clSVMAlloc(cl->context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 8 * sizeof(cl_int), 0);
    assert_cl_success(clSetKernelArgSVMPointer(kernel, 0, shared + 4));
    assert_string_equal(poke(cl, kernel, -4), "");
    assert_int_equal(shared[0], 1);
    assert_contains(poke(cl, kernel, 4), "offset 32 of global argument 0 'p', which has 32 bytes");
    clSVMFree(cl->context, shared);

    cl_int own[4] = {0};
    assert_cl_success(clSetKernelArgSVMPointer(kernel, 0, own + 1));
    assert_string_equal(poke(cl, kernel, -1), "");
    assert_int_equal(own[0], 1);
}

int main(void)
{
    setenv("ALSIKE_DEVICES", "cpu", true);
    setenv("ALSIKE_CHECK", "bounds", true);
    setenv("ALSIKE_CPU_WIDTH", WIDTH, true);
    enum {
        SCENES = sizeof scenes / sizeof scenes[0]
    };
    struct CMUnitTest tests[SCENES + 2] = {
        [SCENES] = cmocka_unit_test(sub_buffers_end_where_they_say),
        cmocka_unit_test(shared_pointers_reach_their_whole_allocation),
    };
    for (size_t i = 0; i < SCENES; i++)
        tests[i] = (struct CMUnitTest){scenes[i].name, check_scene, .initial_state = (void *)&scenes[i]};
    return harness_run(tests);
}
