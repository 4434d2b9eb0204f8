// The sizes that the driver picks: of work-groups, and of its share of the machine.

#include "harness/cmocka_includes.h"
#include "pipe_drivers/cpu/grid.h"
#include "pipe_drivers/cpu/host.h"
#include "pipe_drivers/cpu/placement.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct als_kernel_info uniform = {.flags = ALS_KERNEL_UNIFORM_GROUPS};

static void local_sizes_divide_any_range(void **state)
{
    (void)state;
    for (size_t i = 1; i < 6000; i++) {
        const size_t global[3] = {i, i % 3 ? 1 : 1 + (i % 97), i % 5 ? 1 : 1 + (i % 13)};
        size_t local[3];
        choose_local_size(&uniform, 1 + (i % 64), global, local);
        assert_in_range(local[0] * local[1] * local[2], 1, ALS_CPU_MAX_GROUP_SIZE);
        assert_int_equal((global[0] % local[0]) + (global[1] % local[1]) + (global[2] % local[2]), 0);
    }
}

static void expect_local_size(const struct als_kernel_info *kernel, size_t width, size_t height, size_t x,
                              size_t y)
{
    size_t local[3];
    choose_local_size(kernel, 4, (size_t[]){width, height, 1}, local);
    assert_int_equal(local[0], x);
    assert_int_equal(local[1], y);
}

static void local_sizes_fill_the_lanes(void **state)
{
    (void)state;
    expect_local_size(&uniform, 1 << 20, 1, 256, 1);
    expect_local_size(&uniform, 1920, 1080, 64, 4);
    expect_local_size(&uniform, 1024, 1, 32, 1);
    expect_local_size(&uniform, 1000000, 1, 250, 1);
    expect_local_size(&uniform, 2 * 1009, 1, 1009, 1);
    expect_local_size(&uniform, 100003, 1, 1, 1);
    expect_local_size(&(struct als_kernel_info){0}, 100003, 1, 256, 1);
    expect_local_size(&(struct als_kernel_info){.required_local_size = {3, 5, 1}}, 300, 500, 3, 5);
}

static void expect_cut(size_t width, size_t height, bool lengthy, size_t x, size_t y)
{
    size_t local[3];
    cut_range(&(struct als_cpu_needs){.width = 16, .rows = 2}, 4, lengthy, false,
              (size_t[]){width, height, 1}, local);
    assert_int_equal(local[0], x);
    assert_int_equal(local[1], y);
}

static void cuts_into_long_runs_that_balance(void **state)
{
    (void)state;
    expect_cut(SIZE_MAX, 1, true, 4096, 1);
    expect_cut(1920, 1080, true, 1920, 8);
    expect_cut(5000, 1000, true, 2560, 4);
    expect_cut(4096, 1, true, 128, 1);
    expect_cut(256, 1, false, 64, 1);
    expect_cut(256, 1, true, 16, 1);
    expect_cut(8, 1, false, 8, 1);
    expect_cut(8, 1, true, 2, 1);

    size_t local[3];
    cut_range(&(struct als_cpu_needs){.state_bytes = 16 << 10, .width = 16, .rows = 1}, 4, true, false,
              (size_t[]){1 << 20, 1, 1}, local);
    assert_int_equal(local[0], 256);
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void expect_limits(const char *membership, uint32_t processors, uint64_t memory_bytes)
{
    write_file("membership", membership);
    struct host_limits limits = {64, 1000000};
    apply_control_groups(&limits, "membership", ".");
    assert_int_equal(limits.processors, processors);
    assert_int_equal(limits.memory_bytes, memory_bytes);
}

static void follows_control_groups(void **state)
{
    (void)state;
    static const char *const folders[] = {"outer", "outer/inner", "cpu", "cpu/free", "memory"};
    static const char *const files[][2] = {
        {"outer/cpu.max", "250000 100000\n"},      {"outer/memory.max", "max\n"},
        {"outer/inner/cpu.max", "max 100000\n"},   {"outer/inner/memory.max", "4096\n"},
        {"cpu/cpu.cfs_quota_us", "50000\n"},       {"cpu/cpu.cfs_period_us", "10000\n"},
        {"cpu/free/cpu.cfs_quota_us", "-1\n"},     {"cpu/free/cpu.cfs_period_us", "10000\n"},
        {"memory/memory.limit_in_bytes", "777\n"}, {"membership", ""},
    };
    char root[] = "/tmp/alsike-groups-XXXXXX";
    assert_true(mkdtemp(root) && chdir(root) == 0);
    for (size_t i = 0; i < sizeof folders / sizeof folders[0]; i++)
        assert_int_equal(mkdir(folders[i], 0700), 0);
    for (size_t i = 0; i < sizeof files / sizeof files[0]; i++)
        write_file(files[i][0], files[i][1]);

    expect_limits("0::/\n", 64, 1000000);
    expect_limits("0::/outer\n", 3, 1000000);
    expect_limits("0::/outer/inner\n", 3, 4096);
    expect_limits("3:cpuset:/\n2:cpuacct,cpu:/free\n1:memory:/not/mounted\n", 5, 777);
    expect_limits("nonsense\n:\n", 64, 1000000);

    for (size_t i = 0; i < sizeof files / sizeof files[0]; i++)
        unlink(files[i][0]);
    for (size_t i = sizeof folders / sizeof folders[0]; i--;)
        rmdir(folders[i]);
    rmdir(root);
}

static unsigned long processors_for(uint32_t unit, uint32_t unit_count, unsigned long allowed_bits,
                                    const char *nodes)
{
    cpu_set_t allowed = {{allowed_bits}};
    cpu_set_t placed = place_unit(unit, unit_count, &allowed, nodes);
    unsigned long bits;
    memcpy(&bits, &placed, sizeof bits);
    return bits;
}

static void units_stay_in_their_nodes(void **state)
{
    (void)state;
    static const char *const files[][2] = {
        {"online", "0,2\n"}, {"node0/cpulist", "0-1,4-5\n"}, {"node2/cpulist", "2,3,6-7\n"}};
    char root[] = "/tmp/alsike-nodes-XXXXXX";
    assert_true(mkdtemp(root) && chdir(root) == 0 && mkdir("node0", 0700) == 0 && mkdir("node2", 0700) == 0);
    for (size_t i = 0; i < sizeof files / sizeof files[0]; i++)
        write_file(files[i][0], files[i][1]);

    assert_int_equal(processors_for(3, 8, 0xff, "."), 0x33);
    assert_int_equal(processors_for(4, 8, 0xff, "."), 0xcc);
    assert_int_equal(processors_for(1, 5, 0xcd, "."), 0xcc);
    assert_int_equal(processors_for(7, 16, 0xff, "."), 0x33);
    assert_int_equal(processors_for(1, 2, 0xff, "."), 0xff);
    assert_int_equal(processors_for(4, 8, 0xff, "absent"), 0xff);

    for (size_t i = 0; i < sizeof files / sizeof files[0]; i++)
        unlink(files[i][0]);
    rmdir("node0");
    rmdir("node2");
    rmdir(root);
}

static void follows_the_limit_on_data(void **state)
{
    (void)state;
    uint64_t half = find_host_limits().memory_bytes / 2;
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_DATA, &before), 0);
    assert_int_equal(setrlimit(RLIMIT_DATA, &(struct rlimit){half, before.rlim_max}), 0);
    uint64_t found = find_host_limits().memory_bytes;
    assert_int_equal(setrlimit(RLIMIT_DATA, &before), 0);
    assert_int_equal(found, half);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(local_sizes_divide_any_range),     cmocka_unit_test(local_sizes_fill_the_lanes),
        cmocka_unit_test(cuts_into_long_runs_that_balance), cmocka_unit_test(follows_control_groups),
        cmocka_unit_test(follows_the_limit_on_data),        cmocka_unit_test(units_stay_in_their_nodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
