// Separate compilation and linking.
#include "program_steps.h"

static const char caller[] = "int answer(void); kernel void k(global int *p) { *p = answer(); }";
static const char callee[] = "int answer(void) { return 42; }";

static cl_program compiled(struct harness *cl, const char *source)
{
    cl_program program = from_source(cl, source);
    assert_cl_success(clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    assert_int_equal(build_number(cl, program, CL_PROGRAM_BINARY_TYPE),
                     CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    return program;
}

static cl_program linked(struct harness *cl, const char *options, cl_uint count, const cl_program *inputs,
                         cl_int expected)
{
    cl_int error;
    cl_program program = clLinkProgram(cl->context, 0, NULL, options, count, inputs, NULL, NULL, &error);
    assert_cl_error(error, expected);
    return program;
}

static void release_all(const cl_program *programs, size_t count)
{
    for (size_t index = 0; index < count; index++)
        assert_cl_success(clReleaseProgram(programs[index]));
}

#define RELEASE(...)                                                                                         \
    release_all((cl_program[]){__VA_ARGS__}, sizeof((cl_program[]){__VA_ARGS__}) / sizeof(cl_program))

static void links_objects_and_libraries_from_binaries(void **state)
{
    struct harness *cl = *state;
    cl_program objects[] = {compiled(cl, caller), compiled(cl, callee)};
    cl_program library = linked(cl, "-create-library", 1, &objects[1], CL_SUCCESS);
    cl_program loaded[] = {through_binary(cl, objects[0]), through_binary(cl, library)};
    assert_int_equal(build_number(cl, loaded[1], CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_LIBRARY);
    cl_int error;
    assert_null(clCreateKernel(objects[0], "k", &error));
    assert_cl_error(error, CL_INVALID_PROGRAM_EXECUTABLE);

    cl_program program = linked(cl, NULL, 2, loaded, CL_SUCCESS);
    RELEASE(objects[0], objects[1], library, loaded[0], loaded[1]);
    assert_string_equal(harness_build_log(cl, program), "");
    assert_int_equal(result_of(cl, program), 42);
    assert_cl_error(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_INVALID_OPERATION);
    RELEASE(program);
}

static void includes_embedded_headers(void **state)
{
    struct harness *cl = *state;
    cl_program headers[] = {from_source(cl, "#include \"folder/inner.h\"\n#define VALUE (INNER + 1)"),
                            from_source(cl, "#define INNER 6")};
    const char *names[] = {"outer.h", "folder/inner.h"};
    cl_program object = from_source(cl, "#include <outer.h>\nkernel void k(global int *p) { *p = VALUE; }");
    assert_cl_error(clCompileProgram(object, 0, NULL, NULL, 2, headers, NULL, NULL, NULL), CL_INVALID_VALUE);
    assert_cl_error(clCompileProgram(object, 0, NULL, "-wrong", 2, headers, names, NULL, NULL),
                    CL_INVALID_COMPILER_OPTIONS);
    assert_cl_error(clCompileProgram(object, 0, NULL, NULL, 1, headers, names, NULL, NULL),
                    CL_COMPILE_PROGRAM_FAILURE);
    assert_contains(harness_build_log(cl, object), "folder/inner.h");
    assert_cl_success(clCompileProgram(object, 0, NULL, NULL, 2, headers, names, NULL, NULL));

    // Building the binary of an object links it alone.
    cl_program loaded = through_binary(cl, object);
    assert_cl_success(clBuildProgram(loaded, 0, NULL, NULL, NULL, NULL));
    assert_int_equal(result_of(cl, loaded), 7);
    RELEASE(headers[0], headers[1], object, loaded);
}

static void keeps_the_log_of_a_failed_link(void **state)
{
    struct harness *cl = *state;
    cl_program objects[] = {compiled(cl, caller), compiled(cl, callee), compiled(cl, callee)};
    cl_program undefined = linked(cl, NULL, 1, objects, CL_LINK_PROGRAM_FAILURE);
    assert_contains(harness_build_log(cl, undefined), "answer");
    assert_int_equal(build_number(cl, undefined, CL_PROGRAM_BUILD_STATUS), CL_BUILD_ERROR);
    cl_program defined_twice = linked(cl, NULL, 3, objects, CL_LINK_PROGRAM_FAILURE);
    assert_contains(harness_build_log(cl, defined_twice), "answer");
    RELEASE(objects[0], objects[1], objects[2], undefined, defined_twice);
}

static void refuses_a_link_that_cannot_begin(void **state)
{
    struct harness *cl = *state;
    cl_program inputs[] = {compiled(cl, callee), from_source(cl, caller), (cl_program)cl->queue};
    assert_null(linked(cl, NULL, 0, NULL, CL_INVALID_VALUE));
    assert_null(linked(cl, "-wrong", 1, inputs, CL_INVALID_LINKER_OPTIONS));
    assert_null(linked(cl, NULL, 2, inputs, CL_INVALID_OPERATION));
    assert_null(linked(cl, NULL, 1, &inputs[1], CL_INVALID_OPERATION));
    assert_null(linked(cl, NULL, 3, inputs, CL_INVALID_PROGRAM));
    RELEASE(inputs[0], inputs[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(links_objects_and_libraries_from_binaries),
        cmocka_unit_test(includes_embedded_headers),
        cmocka_unit_test(keeps_the_log_of_a_failed_link),
        cmocka_unit_test(refuses_a_link_that_cannot_begin),
    };
    return harness_run(tests);
}
