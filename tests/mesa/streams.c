// What the Mesa driver does between a queue and Gallium: staging, cutting ranges into grids, and not waiting.
#include "harness/harness.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LEFT_STATUS = 42
};

static uint32_t *numbers(struct harness *cl, size_t count)
{
    uint32_t *values = harness_allocate(cl, count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = i * 2654435761u;
    return values;
}

static void moves_more_than_the_staging_buffer_holds(void **state)
{
    struct harness *cl = *state;
    const size_t size = (20 << 20) + 3;
    const char *written = (char *)numbers(cl, (size / 4) + 1);
    char *read = harness_allocate(cl, size);
    cl_mem buffer = harness_buffer(cl, size + 5, NULL);
    assert_cl_success(clEnqueueWriteBuffer(cl->queue, buffer, CL_FALSE, 5, size, written, 0, NULL, NULL));
    assert_cl_success(clEnqueueReadBuffer(cl->queue, buffer, CL_TRUE, 5, size, read, 0, NULL, NULL));
    assert_true(memcmp(read, written, size) == 0);
}

static void reads_more_rows_than_it_can_stage(void **state)
{
    struct harness *cl = *state;
    const size_t rows = 5000;
    const uint32_t *written = numbers(cl, 3 * rows);
    uint32_t *column = harness_allocate(cl, 4 * rows);
    assert_cl_success(clEnqueueReadBufferRect(cl->queue, harness_buffer(cl, 12 * rows, written), CL_TRUE,
                                              (size_t[]){4, 0, 0}, (size_t[]){0, 0, 0},
                                              (size_t[]){4, rows, 1}, 12, 0, 4, 0, column, 0, NULL, NULL));
    for (size_t row = 0; row < rows; row++)
        assert_int_equal(column[row], written[(3 * row) + 1]);
}

static void fills_beyond_the_seed(void **state)
{
    struct harness *cl = *state;
    const size_t size = 128 * 3001;
    const char *pattern = (char *)numbers(cl, 32);
    char *read = harness_allocate(cl, size + 256);
    cl_mem buffer = harness_buffer(cl, size + 256, NULL);
    assert_cl_success(clEnqueueFillBuffer(cl->queue, buffer, pattern, 128, 128, size, 0, NULL, NULL));
    harness_read(cl, buffer, size + 256, read);
    for (size_t i = 0; i < size + 256; i++)
        assert_int_equal(read[i], i < 128 || i >= size + 128 ? 0 : pattern[i % 128]);
}

static void covers_more_groups_than_a_grid_holds(void **state)
{
    struct harness *cl = *state;
    const char *source = "kernel void mark(global uint *p, uint d) {\n"
                         "    p[get_global_id(d)] += 10 * get_group_id(d) + get_local_size(d);\n"
                         "}\n";
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, source, "-cl-std=CL3.0"), "mark");
    const size_t count = (2 * 70000) + 1;
    uint32_t *marks = harness_allocate(cl, 4 * count);
    for (cl_uint dimension = 0; dimension < 3; dimension++) {
        size_t global[] = {1, 1, 1};
        size_t local[] = {1, 1, 1};
        global[dimension] = count;
        local[dimension] = 2;
        cl_mem buffer = harness_buffer(cl, 4 * count, NULL);
        harness_set_buffer(kernel, 0, buffer);
        harness_set_value(kernel, 1, cl_uint, dimension);
        harness_launch(cl, kernel, 3, global, local);
        harness_read(cl, buffer, 4 * count, marks);
        for (size_t i = 0; i < count; i++)
            assert_int_equal(marks[i], (10 * (i / 2)) + (i == count - 1 ? 1 : 2));
    }
}

static void returns_while_the_device_works(void **state)
{
    struct harness *cl = *state;
    const char *source = "kernel void churn(global uint *p, uint steps) {\n"
                         "    uint x = *p;\n"
                         "    for (uint i = 0; i < steps; i++) x = x * x + i;\n"
                         "    *p = x;\n"
                         "}\n";
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, source, ""), "churn");
    const cl_uint steps = 20000000;
    cl_uint value = 3;
    cl_mem buffer = harness_buffer(cl, sizeof value, &value);
    harness_set_buffer(kernel, 0, buffer);
    harness_set_value(kernel, 1, cl_uint, steps);
    cl_event event;
    cl_int status;
    assert_cl_success(
        clEnqueueNDRangeKernel(cl->queue, kernel, 1, NULL, (size_t[]){1}, NULL, 0, NULL, &event));
    assert_cl_success(clFlush(cl->queue));
    assert_cl_success(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    assert_cl_success(clReleaseEvent(event));
    assert_true(status > CL_COMPLETE);

    cl_uint expected = value;
    for (cl_uint i = 0; i < steps; i++)
        expected = (expected * expected) + i;
    harness_read(cl, buffer, sizeof value, &value);
    assert_int_equal(value, expected);
}

// Mesa's exit handlers must not run while it compiles this.
static void leave_a_launch_behind(void **state)
{
    struct harness *cl = *state;
    const char *source = "kernel void k(global double *p) { *p = tgamma(sin(*p)); }";
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, source, ""), "k");
    harness_set_buffer(kernel, 0, harness_buffer(cl, sizeof(double), NULL));
    assert_cl_success(clEnqueueNDRangeKernel(cl->queue, kernel, 1, NULL, (size_t[]){1}, NULL, 0, NULL, NULL));
    assert_cl_success(clFlush(cl->queue));
    usleep(20000);
    exit(LEFT_STATUS);
}

static void the_process_may_exit_in_mid_launch(void **state)
{
    (void)state;
    pid_t child = fork();
    if (child == 0) {
        close(STDOUT_FILENO);
        open("/dev/null", O_WRONLY);
        setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
        unsetenv("TEST_FILTER");
        execl("/proc/self/exe", "streams", "--leave", NULL);
        _exit(EXIT_FAILURE);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), LEFT_STATUS);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest leaving[] = {cmocka_unit_test(leave_a_launch_behind)};
    if (count > 1 && strcmp(arguments[1], "--leave") == 0)
        return harness_run(leaving);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moves_more_than_the_staging_buffer_holds),
        cmocka_unit_test(reads_more_rows_than_it_can_stage),
        cmocka_unit_test(fills_beyond_the_seed),
        cmocka_unit_test(covers_more_groups_than_a_grid_holds),
        cmocka_unit_test(returns_while_the_device_works),
        cmocka_unit_test(the_process_may_exit_in_mid_launch),
    };
    return harness_run(tests);
}
