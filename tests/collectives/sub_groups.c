// The shape of sub-groups, and what passes between their lanes. The kernels check themselves: each work-item
// stores the line of a check that failed.
#include "harness/harness.h"

#include <stdio.h>

#define CHECKING                                                                                             \
    "#define CHECK(condition) if (!(condition)) failed = __LINE__;\n"                                        \
    "#define END lines[get_global_linear_id()] = failed;\n"

static const char sub_group_source[] = CHECKING
    "#define BEGIN int failed = -1; uint item = get_local_linear_id(), lane = item % SIZE, base = item - "
    "lane; \\\n"
    "    uint items = get_local_size(0) * get_local_size(1), size = min(items - base, (uint)SIZE);\n"
    "#define KERNEL(name) kernel __attribute__((intel_reqd_sub_group_size(SIZE))) void name(global int "
    "*lines)\n"
    "#define VALUE(lane) ((base + (lane)) * 0x100000003L)\n"
    "KERNEL(shape) { BEGIN\n"
    "    CHECK(get_max_sub_group_size() == SIZE && get_sub_group_size() == size)\n"
    "    CHECK(get_sub_group_local_id() == lane && get_sub_group_id() == item / SIZE)\n"
    "    CHECK(get_num_sub_groups() == (items + SIZE - 1) / SIZE)\n"
    "    CHECK(get_enqueued_num_sub_groups() == (23 * 3 + SIZE - 1) / SIZE)\n"
    "    local uint shared[23 * 3];\n"
    "    shared[item] = item;\n"
    "    sub_group_barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    CHECK(shared[base + size - 1 - lane] == base + size - 1 - lane)\n"
    "END }\n"
    "KERNEL(exchange) { BEGIN\n"
    "    long x = VALUE(lane), got;\n"
    "    CHECK(sub_group_broadcast(x, size - 1) == VALUE(size - 1))\n"
    "    CHECK(all(sub_group_broadcast((short3)(item, -item, 7), 0) == (short3)(base, -base, 7)))\n"
    "    CHECK(sub_group_shuffle((float)item, lane * 5 % size) == base + lane * 5 % size)\n"
    "    got = sub_group_shuffle_xor(x, 5); CHECK((lane ^ 5) >= size || got == VALUE(lane ^ 5))\n"
    "    got = sub_group_shuffle_up(x, 3); CHECK(lane < 3 || got == VALUE(lane - 3))\n"
    "    got = sub_group_shuffle_down(x, 2); CHECK(lane + 2 >= size || got == VALUE(lane + 2))\n"
    "    got = sub_group_rotate(x, -3); CHECK(size < SIZE || got == VALUE((lane + SIZE - 3) % SIZE))\n"
    "    got = sub_group_clustered_rotate(x, 1, 4); CHECK(size < SIZE || got == VALUE(lane / 4 * 4 + (lane + "
    "1) % 4))\n"
    "END }\n"
    "KERNEL(votes) { BEGIN\n"
    "    uint present = ~0u >> (32 - size), whole = ~0u >> (32 - SIZE), odd = present & 0xaaaaaaaa;\n"
    "    CHECK(sub_group_all(lane < size) & !sub_group_all(lane != size - 1))\n"
    "    CHECK(sub_group_any(lane == size - 1) & !sub_group_any(lane >= size))\n"
    "    CHECK(get_sub_group_eq_mask().x == 1u << lane && get_sub_group_lt_mask().x == (1u << lane) - 1)\n"
    "    CHECK((get_sub_group_le_mask().x ^ get_sub_group_gt_mask().x) == whole)\n"
    "    CHECK((get_sub_group_lt_mask().x ^ get_sub_group_ge_mask().x) == whole)\n"
    "    if (lane & 1) {\n"
    "        uint4 ballot = sub_group_ballot(1);\n"
    "        CHECK(all(ballot == (uint4)(odd, 0, 0, 0)) && sub_group_inverse_ballot(ballot))\n"
    "        CHECK(sub_group_ballot_bit_count(ballot) == size / 2 && !sub_group_ballot_bit_extract(ballot, "
    "2))\n"
    "        CHECK(sub_group_ballot_inclusive_scan(ballot) == lane / 2 + 1)\n"
    "        CHECK(sub_group_ballot_exclusive_scan(ballot) == lane / 2)\n"
    "        CHECK(sub_group_ballot_find_lsb(ballot) == 1 && sub_group_ballot_find_msb(~(uint4)0) == SIZE - "
    "1)\n"
    "        CHECK(sub_group_elect() == (lane == 1))\n"
    "        CHECK(sub_group_broadcast_first(item) == base + 1)\n"
    "        CHECK(sub_group_non_uniform_all(lane & 1) & !sub_group_non_uniform_any(lane == 0))\n"
    "        CHECK(sub_group_non_uniform_all_equal(lane & 1) & !sub_group_non_uniform_all_equal(NAN))\n"
    "        CHECK(sub_group_non_uniform_reduce_logical_xor(lane) == (size / 2 & 1))\n"
    "        CHECK(sub_group_non_uniform_reduce_max(lane == 1 ? 2.0f : NAN) == 2)\n"
    "    }\n"
    "    for (uint round = 0; round < lane; round++)\n"
    "        CHECK(sub_group_ballot(1).x == (present & ~1u << round))\n"
    "END }\n";

static const char work_group_source[] =
    CHECKING "kernel void votes(global int *lines) { int failed = -1;\n"
             "    uint item = get_local_linear_id(), items = get_local_size(0) * get_local_size(1);\n"
             "    for (uint x = 0; x < get_local_size(0); x++) {\n"
             "        CHECK(work_group_scan_exclusive_add(1) == item)\n"
             "        CHECK(work_group_broadcast((long)item << 32, x, 1) == (get_local_size(0) + x) << 32)\n"
             "        CHECK(work_group_all(item + 1) & !work_group_all(item != x))\n"
             "        CHECK(work_group_any(item == items - 1) & !work_group_any(0))\n"
             "    }\n"
             "END }\n";

// The range leaves smaller groups along two edges.
static void run_checks(struct harness *cl, cl_program program, const char *name)
{
    const size_t global[] = {23 + 9, 3 + 2};
    const size_t local[] = {23, 3};
    cl_int lines[(23 + 9) * (3 + 2)];
    cl_mem buffer = harness_buffer(cl, sizeof lines, NULL);
    cl_kernel kernel = harness_kernel(cl, program, name);
    harness_set_buffer(kernel, 0, buffer);
    harness_launch(cl, kernel, 2, global, local);
    harness_read(cl, buffer, sizeof lines, lines);
    for (size_t item = 0; item < sizeof lines / sizeof lines[0]; item++) {
        if (lines[item] != -1)
            fail_msg("%s: work-item %zu failed the check on line %d", name, item, lines[item]);
    }
}

static size_t ask(cl_kernel kernel, cl_kernel_sub_group_info name, size_t input_count, const size_t *input)
{
    size_t answer;
    assert_cl_success(clGetKernelSubGroupInfo(kernel, NULL, name, input_count * sizeof *input, input,
                                              sizeof answer, &answer, NULL));
    return answer;
}

static void works_at_each_required_size(void **state)
{
    struct harness *cl = *state;
    if (!harness_supports(cl, "cl_intel_required_subgroup_size"))
        skip();
    size_t sizes[4];
    size_t bytes;
    assert_cl_success(
        clGetDeviceInfo(cl->device, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes, &bytes));
    size_t count = bytes / sizeof sizes[0];
    assert_true(count > 0);
    for (const size_t *size = sizes; size < sizes + count; size++) {
        char options[64];
        snprintf(options, sizeof options, "-cl-std=CL3.0 -DSIZE=%zu", *size);
        cl_program program = harness_build(cl, sub_group_source, options);
        run_checks(cl, program, "shape");
        run_checks(cl, program, "exchange");
        run_checks(cl, program, "votes");

        cl_kernel kernel = harness_kernel(cl, program, "shape");
        assert_int_equal(ask(kernel, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 0, NULL), *size);
        assert_int_equal(ask(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, 1, (size_t[]){64}), *size);
        assert_int_equal(ask(kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 2, (size_t[]){23, 3}),
                         68 / *size + 1);
        assert_int_equal(ask(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 1, (size_t[]){3}), 3 * *size);
        size_t too_many = ask(kernel, CL_KERNEL_MAX_NUM_SUB_GROUPS, 0, NULL) + 1;
        assert_int_equal(ask(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 1, &too_many), 0);
        assert_cl_error(clGetKernelSubGroupInfo(kernel, NULL, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 3, sizes,
                                                sizeof too_many, &too_many, NULL),
                        CL_INVALID_VALUE);
    }
}

static void refuses_a_size_that_the_device_lacks(void **state)
{
    struct harness *cl = *state;
    cl_int error;
    cl_program program =
        harness_try_build(cl, "kernel __attribute__((intel_reqd_sub_group_size(7))) void odd(void) {}",
                          "-cl-std=CL3.0", &error);
    assert_cl_error(error, CL_BUILD_PROGRAM_FAILURE);
    assert_contains(harness_build_log(cl, program), "'odd' requires sub-groups of 7");
}

static void runs_work_group_collectives_back_to_back(void **state)
{
    struct harness *cl = *state;
    if (!harness_supports(cl, "__opencl_c_work_group_collective_functions"))
        skip();
    run_checks(cl, harness_build(cl, work_group_source, "-cl-std=CL3.0"), "votes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(works_at_each_required_size),
        cmocka_unit_test(refuses_a_size_that_the_device_lacks),
        cmocka_unit_test(runs_work_group_collectives_back_to_back),
    };
    return harness_run(tests);
}
