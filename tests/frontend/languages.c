// Kernels that run: the corners of OpenCL C that the front end lowers, and C++ for OpenCL.
#include "harness/harness.h"

#include <limits.h>

static void require(const struct harness *cl, const char *feature)
{
    if (!harness_supports(cl, feature))
        skip();
}

// Runs a kernel whose one argument is `values`, as a single work-group.
static void run(struct harness *cl, cl_program program, const char *name, size_t items, cl_int *values,
                size_t size)
{
    harness_launch_on(cl, harness_kernel(cl, program, name), values, size, items, items);
}

#define assert_values(values, ...)                                                                           \
    assert_memory_equal(values, ((cl_int[]){__VA_ARGS__}), sizeof((cl_int[]){__VA_ARGS__}))

static void division_never_traps(void **state)
{
    struct harness *cl = *state;
    const char *source = "kernel void k(global int *all) {\n"
                         "    global int *p = all + 4 * get_global_id(0);\n"
                         "    int a = p[0], b = p[1], zero = 0;\n"
                         "    p[3] = (uint)a / (uint)b + (long)a % b + a / zero + (1 / 0 ? a : b);\n"
                         "    p[0] = a / b;\n"
                         "    p[1] = a % b;\n"
                         "    p[2] = 1;\n"
                         "}";
    static const char *const options[] = {"", "-cl-opt-disable"};
    for (size_t i = 0; i < 2; i++) {
        cl_int values[][4] = {{7, 0}, {INT_MIN, -1}, {7, -1}, {-7, 2}};
        run(cl, harness_build(cl, source, options[i]), "k", 4, values[0], sizeof values);
        assert_int_equal(values[0][2] + values[1][2], 2);
        assert_values(values[2], -7, 0, 1);
        assert_values(values[3], -3, -1, 1);
    }
}

static void restrict_memory_is_shared_at_barriers(void **state)
{
    struct harness *cl = *state;
    cl_program program = harness_build(cl,
                                       "kernel void k(global int *restrict p) {\n"
                                       "    int id = get_local_id(0), before = p[4];\n"
                                       "    barrier(CLK_GLOBAL_MEM_FENCE);\n"
                                       "    if (id == 3) p[4] = 9;\n"
                                       "    barrier(CLK_GLOBAL_MEM_FENCE);\n"
                                       "    __asm__ volatile(\"\" : \"+r\"(before) : : \"memory\");\n"
                                       "    p[id] = p[4] - before;\n"
                                       "}",
                                       "");
    cl_int values[5] = {[4] = 2};
    run(cl, program, "k", 4, values, sizeof values);
    assert_values(values, 7, 7, 7, 7, 9);
}

static void generic_pointers_know_their_space(void **state)
{
    struct harness *cl = *state;
    require(cl, "__opencl_c_generic_address_space");
    cl_program program = harness_build(
        cl,
        "int describe(int *p) {\n"
        "    float whole;\n"
        "    return *p + (to_global(p) ? 10 : 0) + (to_local(p) ? 20 : 0) + (to_private(p) ? 30 : 0) +\n"
        "           100 * (get_fence(p) == CLK_LOCAL_MEM_FENCE) + 4 * fract(0.25f, (float *)&whole) - 1;\n"
        "}\n"
        "kernel void k(global int *p) {\n"
        "    local int shared;\n"
        "    int own = 3, id = get_local_id(0), *choices[] = {p + id, &shared, &own};\n"
        "    shared = 2;\n"
        "    barrier(CLK_LOCAL_MEM_FENCE);\n"
        "    p[id] = describe(choices[id % 3]);\n"
        "}",
        "-cl-std=CL3.0");
    cl_int values[5] = {1, 1, 1, 1, 1};
    run(cl, program, "k", 5, values, sizeof values);
    assert_values(values, 11, 122, 33, 11, 122);
}

static void program_variables_outlive_launches(void **state)
{
    struct harness *cl = *state;
    require(cl, "__opencl_c_program_scope_global_variables");
    cl_program program =
        harness_build(cl,
                      "constant int steps[] = {1, 5};\n"
                      "int count = 40, zeros[1000], table[] = {6, 7, 8};\n"
                      "struct { char tag; global int *cell; constant int *step; } where =\n"
                      "    {'x', &table[1], &steps[1]};\n"
                      "kernel void bump(global int *p) {\n"
                      "    static int calls;\n"
                      "    *p = ++calls;\n"
                      "    count++;\n"
                      "    *where.cell += *where.step;\n"
                      "}\n"
                      "kernel void show(global int *p) {\n"
                      "    p[0] = count; p[1] = table[1]; p[2] = zeros[999]; p[3] = where.tag;\n"
                      "    p[4] = where.step == &steps[1];\n"
                      "}",
                      "-cl-std=CL2.0");
    cl_int values[5] = {0};
    run(cl, program, "bump", 1, values, sizeof values);
    run(cl, program, "bump", 1, values, sizeof values);
    assert_values(values, 2);
    run(cl, program, "show", 1, values, sizeof values);
    assert_values(values, 42, 17, 0, 'x', 1);

    size_t size = 0;
    assert_cl_success(clGetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
                                            sizeof size, &size, NULL));
    assert_in_range(size, 4044, 4200);
}

static void cxx_constructs_its_objects(void **state)
{
    struct harness *cl = *state;
    require(cl, "cl_ext_cxx_for_opencl");
    const char *source = "int made;\n"
                         "template <typename T> struct counter {\n"
                         "    T value;\n"
                         "    counter(T first) : value(first + made++) {}\n"
                         "    ~counter() { made = -1; }\n"
                         "    T next() { return value++; }\n"
                         "};\n"
                         "counter<int> first(10), second(20);\n"
                         "kernel void inner(global int *p) { p[2] = made; }\n"
                         "kernel void k(global int *p) {\n"
                         "    auto twice = [](int x) { return 2 * x; };\n"
                         "    p[0] = first.next();\n"
                         "    p[1] = twice(max(second.next(), 0));\n"
                         "    inner(p);\n"
                         "}";
    static const char *const options[] = {"-cl-std=CLC++", "-cl-std=CLC++2021"};
    for (size_t i = 0; i < 2; i++) {
        cl_program program = harness_build(cl, source, options[i]);
        size_t kernels = 0;
        assert_cl_success(clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof kernels, &kernels, NULL));
        assert_int_equal(kernels, 2);
        cl_int values[3] = {0};
        run(cl, program, "k", 1, values, sizeof values);
        run(cl, program, "k", 1, values, sizeof values);
        assert_values(values, 11, 44, 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(division_never_traps),
        cmocka_unit_test(restrict_memory_is_shared_at_barriers),
        cmocka_unit_test(generic_pointers_know_their_space),
        cmocka_unit_test(program_variables_outlive_launches),
        cmocka_unit_test(cxx_constructs_its_objects),
    };
    return harness_run(tests);
}
