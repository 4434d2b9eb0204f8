// printf, from the kernel to standard output.
#include "harness/capture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char source[] =
    "void say(constant char *format, constant char *text, int n) { printf(format, text, n); }\n"
    "kernel void conversions(global int *p)\n"
    "{\n"
    "    printf(\"plain 100%%\\n\");\n"
    "    printf(\"\");\n"
    "    printf(\"%d %5u|%-4x|%#o %ld %hhd %c\\n\", *p - 1, 2u, 255, 8, -(1L << 40), 200, 'z');\n"
    "    printf(\"%.2f %e %g %a\\n\", 1.5f + *p, 250.0f, 0.125f, 1.0f);\n"
    "    printf(\"%2.1v3hlf %#v4hhx %v2hd %v8ld\\n\", (float3)(1, 2, 3), (uchar4)(250, 251, 252, 253),\n"
    "           (short2)(-1, 2), (long8)(-5 + *p));\n"
    "    printf(\"[%s] [%6s] [%-4.2s] [%s] %p\\n\", \"%d\", \"right\", \"left\", \"\", (global void *)16);\n"
    "    printf(\"%s\\n\", *p ? \"no\" : \"chosen\");\n"
    "    say(\"%s %d\\n\", \"passed\", 3);\n"
    "    char word[3] = {'a', 'b', 'c' + *p};\n"
    "    printf(\"%.3s\\n\", word);\n"
    "    *p = printf(\"%d\\n\", get_global_size(0)) + 5;\n"
    "}\n"
    "kernel void lines(global int *results)\n"
    "{\n"
    "    int id = get_global_id(0);\n"
    "    if (id % 3)\n"
    "        results[id] = printf(\"%d %s\\n\", id, id & 1 ? \"odd\" : \"even\", (ulong16)(0)) + 2;\n"
    "}\n";

// Runs a kernel, and returns what it wrote to standard output.
static char *output_of(struct harness *cl, const char *name, cl_mem buffer, size_t global)
{
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, source, "-w"), name);
    harness_set_buffer(kernel, 0, buffer);
    struct capture capture = begin_capture(stdout);
    cl_int enqueued = clEnqueueNDRangeKernel(cl->queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);
    cl_int finished = clFinish(cl->queue);
    char *text = end_capture(cl, capture);
    assert_cl_success(enqueued);
    assert_cl_success(finished);
    return text;
}

static void prints_every_conversion(void **state)
{
    struct harness *cl = *state;
    cl_mem buffer = harness_buffer(cl, sizeof(cl_int), NULL);
    assert_string_equal(output_of(cl, "conversions", buffer, 1),
                        "plain 100%\n"
                        "-1     2|ff  |010 -1099511627776 -56 z\n"
                        "1.50 2.500000e+02 0.125 0x1p+0\n"
                        "1.0,2.0,3.0 0xfa,0xfb,0xfc,0xfd -1,2 -5,-5,-5,-5,-5,-5,-5,-5\n"
                        "[%d] [ right] [le  ] [] 0x0000000000000010\n"
                        "chosen\n"
                        "passed 3\n"
                        "abc\n"
                        "1\n");
    cl_int result;
    harness_read(cl, buffer, sizeof result, &result);
    assert_int_equal(result, 5);
}

enum {
    SILENT = 0,
    REFUSED = 1,
    PRINTED = 2,
};

// Checks that just the calls that returned 0 have a whole line each, and returns how many returned -1.
static size_t check_lines(struct harness *cl, size_t count)
{
    cl_int *results = harness_allocate(cl, count * sizeof *results);
    cl_mem buffer = harness_buffer(cl, count * sizeof *results, NULL);
    char *text = output_of(cl, "lines", buffer, count);
    harness_read(cl, buffer, count * sizeof *results, results);
    for (char *line; (line = strsep(&text, "\n")) && *line;) {
        size_t id = strtoul(line, &line, 10);
        assert_true(id < count && id % 3);
        assert_string_equal(line, id & 1 ? " odd" : " even");
        assert_int_equal(results[id], PRINTED);
        results[id] = SILENT;
    }
    size_t refused = 0;
    for (size_t id = 0; id < count; id++) {
        refused += results[id] == REFUSED;
        assert_int_not_equal(results[id], PRINTED);
    }
    return refused;
}

static void keeps_the_lines_of_work_items_whole(void **state)
{
    assert_int_equal(check_lines(*state, 1001), 0);
}

static void refuses_calls_when_the_buffer_is_full(void **state)
{
    struct harness *cl = *state;
    size_t capacity;
    assert_cl_success(
        clGetDeviceInfo(cl->device, CL_DEVICE_PRINTF_BUFFER_SIZE, sizeof capacity, &capacity, NULL));
    // Two in three work-items make a record, whose unused last argument brings it to between 128 and 256
    // bytes.
    size_t count = capacity / 64;
    assert_in_range(check_lines(cl, count), 1, count * 2 / 3 - capacity / 256);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prints_every_conversion),
        cmocka_unit_test(keeps_the_lines_of_work_items_whole),
        cmocka_unit_test(refuses_calls_when_the_buffer_is_full),
    };
    return harness_run(tests);
}
