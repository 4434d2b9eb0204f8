// Source text in: macros, included files, logs, and what a build refuses.
#include "compile.h"

#include "compiler/ir/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void test_macros_follow_the_target(void **state)
{
    (void)state;
    const char *source =
        "#if __OPENCL_VERSION__ != 300 || __OPENCL_C_VERSION__ != VERSION || !__ENDIAN_LITTLE__\n"
        "#error version\n"
        "#endif\n"
        "#if defined __SPIR__ || defined __SPIR64__ || defined cl_khr_icd\n"
        "#error foreign macro\n"
        "#endif\n"
        "#if defined cl_khr_fp64 != FULL || defined FP_FAST_FMAF != FULL\n"
        "#error extension\n"
        "#endif\n"
        "#if VERSION == 300 && defined __opencl_c_fp64 != FULL\n"
        "#error feature\n"
        "#endif\n"
        "#if !FULL && (defined __IMAGE_SUPPORT__ || defined cl_khr_fp16)\n"
        "#error absent\n"
        "#endif\n";
    static const char *const options[] = {
        "-DFULL=1 -DVERSION=120",
        "-DFULL=1 -DVERSION=100 -cl-std=CL1.0",
        "-DFULL=1 -DVERSION=200 -cl-std=CL2.0",
        "-DFULL=1 -DVERSION=300 -cl-std=CL3.0",
        "-DFULL=0 -DVERSION=120",
        "-DFULL=0 -DVERSION=300 -cl-std=CL3.0",
    };
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        struct als_compile_request request = source_request(source, options[i]);
        request.target.fast_fma = strstr(options[i], "FULL=1");
        if (!request.target.fast_fma)
            request.target.features = ALS_FEATURE_BIT(C_INT64);
        als_program_free(expect_clean(try_request(&request, NULL)));
    }
}

static void test_extensions_work_in_the_default_language(void **state)
{
    (void)state;
    als_program_free(build_source("kernel void k(global uint *p, uchar4 v) {\n"
                                  "    sub_group_barrier(CLK_LOCAL_MEM_FENCE);\n"
                                  "    *p = dot(v, v) + bit_reverse(*p) + sub_group_shuffle(*p, 1);\n"
                                  "}",
                                  ""));
}

static void test_untidy_text_builds_cleanly(void **state)
{
    (void)state;
    static const char source[] = "\xef\xbb\xbf#define ONE \\\r\n 1\r\n"
                                 "\xef\xbb\xbf// caf\xc3\xa9, and in Latin-1 caf\xe9\r\n"
                                 "inline int one(void) { return ONE; }\r\n"
                                 "kernel void k(global int *p) { *p = one(); }";
    struct als_compile_request request = source_request(source, "-Werror -cl-opt-disable");
    request.input_size = sizeof(source); // with the NUL
    als_program_free(expect_clean(try_request(&request, NULL)));
}

static void test_logs(void **state)
{
    (void)state;
    expect_outcome(try_source("kernel void k(global int *p)\n{\n    *p = missing;\n}", ""),
                   ALS_COMPILE_FAILED, "<source>:3:10: error: use of undeclared identifier 'missing'");
    const char *sloppy = "kernel void k(global int *p) { global float *q = p; *q = 1; *p = p; }";
    expect_outcome(try_source(sloppy, ""), ALS_COMPILE_OK, "<source>:1:46: warning: incompatible pointer");
    expect_outcome(try_source(sloppy, "-Werror"), ALS_COMPILE_FAILED, "error: incompatible pointer");
    als_program_free(build_source(sloppy, "-w"));
}

static void test_executables_are_checked(void **state)
{
    (void)state;
    static const struct {
        const char *source;
        const char *message;
    } cases[] = {
        {"int f(int);\nkernel void k(global int *p) { *p = f(1); }",
         "<source>:2:37: error: call to the undefined function 'f' in 'k'"},
        {"__attribute__((overloadable)) int f(int);\nkernel void k(global int *p) { *p = f(1); }",
         "'f(int)'"},
        {"extern constant int v[];\nkernel void k(global int *p) { *p = v[1]; }",
         "<source>:2:37: error: use of the undefined variable 'v'"},
        {"int a(int);\nint b(int x) { return a(x); }\nint a(int x) { return x ? b(x - 1) : 0; }\n"
         "kernel void k(global int *p) { *p = a(*p); }",
         ": error: OpenCL does not allow recursion"},
        {"kernel void k(global int *p) {\n k(p); }", "<source>:2:2: error: OpenCL does not allow recursion"},
        {"kernel void k(void) {\n__asm__ volatile(\"nop\"); }",
         "<source>:2:1: error: this device cannot run"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_outcome(try_source(cases[i].source, ""), ALS_COMPILE_FAILED, cases[i].message);
    als_program_free(
        build_source("int f(int); int dead(int x) { return f(dead(x)); } kernel void k(void) {}", ""));
}

struct recorder {
    struct file_observer observer;
    struct als_bytes lines;
};

static void record(struct file_observer *observer, const char *path, const void *content, size_t size)
{
    struct als_bytes *lines = &((struct recorder *)observer)->lines;
    if (!path)
        als_bytes_printf(lines, "unstable\n");
    else if (!content)
        als_bytes_printf(lines, "missed %s\n", path);
    else
        als_bytes_printf(lines, "read %s: %.*s\n", path, (int)size, (const char *)content);
}

static void test_files_are_observed(void **state)
{
    (void)state;
    char folder[] = "/tmp/alsike test XXXXXX", path[64], options[128], expected[256];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof(path), "%s/a.h", folder);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs("#pragma once\nconstant int a = 1;", file);
    fclose(file);

    snprintf(options, sizeof(options), "-I\"%s/absent\" -I \"%s\"", folder, folder);
    struct als_compile_request request = source_request("#include <a.h>\n#include <./a.h>\n", options);
    struct recorder recorder = {.observer.saw = record};
    struct outcome outcome = try_request(&request, &recorder.observer);
    unlink(path);
    rmdir(folder);
    als_program_free(expect_clean(outcome));
    snprintf(expected, sizeof(expected), "missed %s/absent/a.h\nread %s: #pragma once\n", folder, path);
    assert_contains(als_bytes_text(&recorder.lines), expected);
    assert_lacks(als_bytes_text(&recorder.lines), "unstable");
    als_bytes_free(&recorder.lines);

    request = source_request("constant int line = __LINE__;", "");
    als_program_free(expect_clean(try_request(&request, &recorder.observer)));
    assert_string_equal(als_bytes_text(&recorder.lines), "");
    request = source_request("constant char time[] = __TIME__;", "");
    als_program_free(expect_clean(try_request(&request, &recorder.observer)));
    assert_string_equal(als_bytes_text(&recorder.lines), "unstable\n");
    als_bytes_free(&recorder.lines);
}

#define HEADER(name, text) {name, text, sizeof(text) - 1}

static void test_embedded_headers(void **state)
{
    (void)state;
    static const struct als_header headers[] = {
        HEADER("library/first.h", "#include \"second.h\"\n#include \"../third.h\"\n"),
        HEADER("./library/second.h", "#define SECOND 2\n"),
        HEADER("third.h", "#define THIRD 3\n"),
        HEADER("third.h", "#error the first of two should count\n"),
        HEADER("broken.h", "\nconstant int x = ;\n"),
    };
    struct als_compile_request request =
        source_request("#include <library/first.h>\nconstant int sum = SECOND + THIRD;", "");
    request.headers = headers;
    request.header_count = COUNT_OF(headers);
    als_program_free(expect_clean(try_request(&request, NULL)));
    request.input = "#include \"broken.h\"";
    request.input_size = strlen(request.input);
    expect_outcome(try_request(&request, NULL), ALS_COMPILE_FAILED, "broken.h:2:18: error");
    expect_outcome(try_source("#include \"/dev/null\"", ""), ALS_COMPILE_FAILED, "file not found");
}

const struct CMUnitTest source_tests[] = {
    cmocka_unit_test(test_macros_follow_the_target),
    cmocka_unit_test(test_extensions_work_in_the_default_language),
    cmocka_unit_test(test_untidy_text_builds_cleanly),
    cmocka_unit_test(test_logs),
    cmocka_unit_test(test_executables_are_checked),
    cmocka_unit_test(test_files_are_observed),
    cmocka_unit_test(test_embedded_headers),
    {0},
};
