// The parser of build options.
#include "compile.h"

#include "compiler/frontend/options.h"

static void test_words(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        const char *words; // for Clang, each in brackets
    } cases[] = {
        {NULL, ""},
        {" \t\r\n", ""},
        {"-DA -D B=1\t-D\nC=2", "[-DA][-DB=1][-DC=2]"},
        {"-I\"a dir\" -I dir -I \"b dir\" \"-Ic dir\"", "[-Ia dir][-Idir][-Ib dir][-Ic dir]"},
        {"-I'a dir' -I 'b dir' -Ic\\ dir -I/o'brien", "[-Ia dir][-Ib dir][-Ic dir][-I/o'brien]"},
        {"-D X=\"a b\" -D F(x)=#x -DE=", "[-DX=a b][-DF(x)=#x][-DE=]"},
        {"-DS=\\\"text\\\" -D \"T=\\\"a b\\\"\"", "[-DS=\"text\"][-DT=\"a b\"]"},
        {"-DC='a' -DSPACE=' ' -DLINE='\\n'", "[-DC='a'][-DSPACE=' '][-DLINE='\\n']"},
        {"-w -U A -Wno-unused -cl-std=CL1.1 -cl-strict-aliasing -O3", "[-w][-UA][-Wno-unused]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct options options;
        struct als_bytes words = {0};
        assert_true(parse_options(cases[i].text, STAGE_COMPILE, &options, &words));
        for (size_t j = 0; j < options.clang_arguments.count; j++)
            als_bytes_printf(&words, "[%s]", options.clang_arguments.items[j]);
        assert_string_equal(als_bytes_text(&words), cases[i].words);
        als_bytes_free(&words);
        free_options(&options);
    }
}

static void test_refusals(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        enum option_stage stage;
        const char *message;
    } cases[] = {
        {"-w --nonsense", STAGE_COMPILE, "unknown build option '--nonsense'"},
        {"stray", STAGE_COMPILE, "'stray'"},
        {"-Xclang -load", STAGE_COMPILE, "'-Xclang'"},
        {"-D", STAGE_COMPILE, "needs the name of a macro"},
        {"-D -w", STAGE_COMPILE, "needs the name of a macro"},
        {"-I", STAGE_COMPILE, "needs a folder"},
        {"-I\"open", STAGE_COMPILE, "closing quote"},
        {"-cl-std=CL9.9", STAGE_COMPILE, "not 'CL9.9'"},
        {"-create-library", STAGE_COMPILE, "unknown build option"},
        {"-DA", STAGE_LINK, "unknown link option '-DA'"},
        {"-enable-link-options", STAGE_LINK, "needs '-create-library'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct options options;
        struct als_bytes log = {0};
        assert_false(parse_options(cases[i].text, cases[i].stage, &options, &log));
        assert_contains(als_bytes_text(&log), cases[i].message);
        als_bytes_free(&log);
    }
    expect_outcome(try_source("", "-bad"), ALS_COMPILE_BAD_OPTIONS, "'-bad'");
}

static void test_clang_takes_every_option(void **state)
{
    (void)state;
    als_program_free(build_source(
        "#if __FAST_RELAXED_MATH__ != 1 || __FINITE_MATH_ONLY__ != 1 || __OPENCL_C_VERSION__ != 110\n"
        "#error\n"
        "#endif\n"
        "kernel void k(global float *p) { *p = sizeof(1.0) == 4 ? fmax(-INFINITY, *p) : 0; }\n"
        "typedef char single[sizeof(1.0) == 4 ? 1 : -1];",
        "-cl-denorms-are-zero -cl-fast-relaxed-math -cl-finite-math-only -cl-kernel-arg-info -cl-mad-enable "
        "-cl-fp32-correctly-rounded-divide-sqrt -cl-no-signed-zeros -cl-no-subgroup-ifp -cl-opt-disable -g "
        "-cl-single-precision-constant -cl-strict-aliasing -cl-uniform-work-group-size -Wall -Wextra -Werror "
        "-cl-unsafe-math-optimizations -cl-std=CL1.1"));
}

const struct CMUnitTest option_tests[] = {
    cmocka_unit_test(test_words),
    cmocka_unit_test(test_refusals),
    cmocka_unit_test(test_clang_takes_every_option),
    {0},
};
