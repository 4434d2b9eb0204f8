// Objects and libraries into executables, and one kernel out of an executable.
#include "compile.h"

#include <llvm-c/Core.h>

static struct als_program *compile_object(const char *source, const char *options)
{
    struct als_compile_request request = source_request(source, options);
    request.kind = ALS_PROGRAM_OBJECT;
    return expect_clean(try_request(&request, NULL));
}

// `second` may be NULL.
static struct outcome try_link(const struct als_program *first, const struct als_program *second,
                               const char *options)
{
    const struct als_program *programs[] = {first, second};
    struct als_link_request request = {test_target, options, second ? 2 : 1, programs};
    struct outcome outcome = {0};
    outcome.status = link_programs(&request, &outcome.program, &outcome.log);
    return outcome;
}

#define SHARED "static int own(void) { return 1; } inline int shared(void) { return 2; }\n"

static void test_link(void **state)
{
    (void)state;
    struct als_program *user =
        compile_object(SHARED "int f(int); extern constant int v; kernel void other(global int *p);\n"
                              "kernel void k(global int *p) { *p = f(v) + own() + shared(); other(p); }",
                       "-g -cl-kernel-arg-info");
    struct als_program *provider =
        compile_object(SHARED "constant int v = 7; int f(int x) { return x + own() + shared(); }\n"
                              "kernel void other(global int *p) { local int l; l = 1; p[1] = l; }",
                       "");
    struct als_program *mismatched = compile_object(
        "constant int v = 7; int f(long x) { return x; } kernel void other(global int *p) {}", "");
    struct als_program *library =
        expect_clean(try_link(provider, NULL, "-create-library -enable-link-options"));
    assert_int_equal(library->kind, ALS_PROGRAM_LIBRARY);

    struct als_program *program = expect_clean(try_link(user, library, "-cl-fast-relaxed-math"));
    assert_int_equal(program->kind, ALS_PROGRAM_EXECUTABLE);
    assert_int_equal(program->kernel_count, 2);
    assert_int_equal(find_kernel(program, "k")->local_bytes, 4);
    assert_true(find_kernel(program, "k")->flags & ALS_KERNEL_HAS_ARGUMENT_INFO);
    assert_false(find_kernel(program, "other")->flags & ALS_KERNEL_HAS_ARGUMENT_INFO);
    char *text = prepared_text(program, "k");
    assert_contains(text, "define internal void @other(");
    LLVMDisposeMessage(text);

    expect_outcome(try_link(user, NULL, ""), ALS_COMPILE_FAILED,
                   ":3:37: error: call to the undefined function 'f'");
    expect_outcome(try_link(provider, library, ""), ALS_COMPILE_FAILED, "multiply defined");
    expect_outcome(try_link(user, mismatched, ""), ALS_COMPILE_FAILED,
                   "conflicting types for the function 'f'");
    expect_outcome(try_link(user, library, "-nonsense"), ALS_COMPILE_BAD_OPTIONS, "'-nonsense'");
    library->ir.size /= 2;
    expect_outcome(try_link(user, library, ""), ALS_COMPILE_FAILED, "error: ");
    als_program_free(program);
    als_program_free(library);
    als_program_free(mismatched);
    als_program_free(provider);
    als_program_free(user);
}

static void test_prepared_kernel_stands_alone(void **state)
{
    (void)state;
    struct als_program *program = build_source("constant int mine[2] = {1, 2}, theirs[2] = {3, 4};\n"
                                               "int helper(int x) { return mine[x]; }\n"
                                               "kernel void other(global int *p) { *p = theirs[*p]; }\n"
                                               "kernel void k(global int *p, float x) {\n"
                                               "    int zero = 0;\n"
                                               "    if (1 / 0)\n"
                                               "        printf(\"%d\", *p);\n"
                                               "    *p = helper(*p) + convert_int_sat(x) % zero;\n"
                                               "}",
                                               "-w");
    char *text = prepared_text(program, "k");
    assert_contains(text, "define dso_local void @k(");
    assert_contains(text, "define internal i32 @helper(");
    assert_contains(text, "@mine = internal");
    assert_contains(text, "define internal i32 @_Z15convert_int_satf(");
    static const char *const absent[] = {"@other",   "@theirs",   "spir_func", "spir_kernel", "__clang_ocl",
                                         "@printf(", "i1 poison", "tbaa",      "optnone"};
    for (size_t i = 0; i < sizeof(absent) / sizeof(*absent); i++)
        assert_lacks(text, absent[i]);
    LLVMDisposeMessage(text);
    als_program_free(program);

    program = build_source("kernel void k(global int *p) { *p = 1; }", "-cl-opt-disable");
    text = prepared_text(program, "k");
    assert_contains(text, "optnone");
    LLVMDisposeMessage(text);
    als_program_free(program);
}

const struct CMUnitTest linking_tests[] = {
    cmocka_unit_test(test_link),
    cmocka_unit_test(test_prepared_kernel_stands_alone),
    {0},
};
