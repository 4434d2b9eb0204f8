// An application that uses most of the API, with each allocation failing in turn. A call that meets the
// failure must say so, and must succeed when it is made again; the results must be right.
#include "failing_allocator.h"
#include "scene.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SWEEP_IS_OVER 3 // an exit status
#define MAX_DEVICES 3

static const char *source =
    "#include \"step.h\"\n"
    "global int total = 5;\n"
    "kernel void k(global int *p, local int *l, read_only image2d_t i, sampler_t s, int n) {\n"
    "    l[0] = read_imageui(i, s, (int2)0).x;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    p[get_global_id(0)] = l[0] + total + STEP + n;\n"
    "    if (n < 0) printf(\"%d\", n);\n"
    "}";

static const char *library;
static long turn;
static bool has_failed;
static cl_int status;

// Whether to make a call again.
static bool is_retried(int line)
{
    if (status == CL_SUCCESS)
        return false;
    bool is_about_memory = status == CL_OUT_OF_HOST_MEMORY || status == CL_OUT_OF_RESOURCES ||
                           status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_MAP_FAILURE;
    if (has_failed || !is_about_memory) {
        dprintf(STDERR_FILENO, "allocation %ld: line %d gave %d%s\n", turn, line, status,
                has_failed ? " again" : "");
        _Exit(EXIT_FAILURE);
    }
    has_failed = true;
    return true;
}

#define DO(call)                                                                                             \
    do                                                                                                       \
        status = (call);                                                                                     \
    while (is_retried(__LINE__))

// For a call that ends with `&status`.
#define MAKE(variable, call)                                                                                 \
    do                                                                                                       \
        (variable) = (call);                                                                                 \
    while (is_retried(__LINE__))

// A command may also fail after it was enqueued.
#define RUN(queue, call) DO(finish(queue, call))

static cl_int finish(cl_command_queue queue, cl_int enqueued)
{
    return enqueued == CL_SUCCESS ? clFinish(queue) : enqueued;
}

static cl_program link_program(cl_context context, cl_program object)
{
    cl_program linked = clLinkProgram(context, 0, NULL, "", 1, &object, NULL, NULL, &status);
    if (linked && status != CL_SUCCESS)
        clReleaseProgram(linked);
    return linked;
}

// Goes from source through an object and an executable to a binary and back.
static cl_program make_program(cl_context context, const cl_device_id *devices, cl_uint count)
{
    cl_program header, object, linked, loaded;
    MAKE(header, clCreateProgramWithSource(context, 1, (const char *[]){"#define STEP 10"}, NULL, &status));
    MAKE(object, clCreateProgramWithSource(context, 1, &source, NULL, &status));
    DO(clCompileProgram(object, 0, NULL, "-cl-std=CL3.0", 1, &header, (const char *[]){"step.h"}, NULL,
                        NULL));
    char text[64];
    DO(clGetProgramBuildInfo(object, devices[0], CL_PROGRAM_BUILD_OPTIONS, sizeof text, text, NULL));
    CHECK(strcmp(text, "-cl-std=CL3.0") == 0);
    MAKE(linked, link_program(context, object));
    DO(clGetProgramInfo(linked, CL_PROGRAM_KERNEL_NAMES, sizeof text, text, NULL));
    CHECK(strcmp(text, "k") == 0);

    static unsigned char space[MAX_DEVICES][32768];
    unsigned char *binaries[MAX_DEVICES] = {space[0], space[1], space[2]};
    size_t sizes[MAX_DEVICES];
    DO(clGetProgramInfo(linked, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL));
    CHECK(sizes[0] <= sizeof space[0]);
    DO(clGetProgramInfo(linked, CL_PROGRAM_BINARIES, sizeof binaries, (void *)binaries, NULL));
    MAKE(loaded, clCreateProgramWithBinary(context, count, devices, sizes, (const unsigned char **)binaries,
                                           NULL, &status));
    DO(clBuildProgram(loaded, 0, NULL, "", NULL, NULL));
    DO(clReleaseProgram(header) | clReleaseProgram(object) | clReleaseProgram(linked));
    return loaded;
}

static void CL_CALLBACK count_event(cl_event event, cl_int reached, void *count)
{
    (void)event, (void)reached;
    ++*(atomic_int *)count;
}

static void CL_CALLBACK count_destruction(cl_mem memory, void *count)
{
    (void)memory;
    ++*(atomic_int *)count;
}

static void use_events(cl_context context, cl_command_queue queue)
{
    static atomic_int count;
    count = 0;
    cl_event gate, marker;
    cl_mem buffer;
    MAKE(gate, clCreateUserEvent(context, &status));
    DO(clEnqueueBarrierWithWaitList(queue, 1, &gate, &marker));
    DO(clSetEventCallback(marker, CL_COMPLETE, count_event, &count));
    MAKE(buffer, clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, 64, NULL, &status));
    DO(clSetMemObjectDestructorCallback(buffer, count_destruction, &count));
    DO(clSetUserEventStatus(gate, CL_COMPLETE));
    DO(clFinish(queue));
    DO(clReleaseEvent(gate) | clReleaseEvent(marker) | clReleaseMemObject(buffer));
    while (count < 2)
        usleep(100);
}

static void use_svm(cl_context context, cl_command_queue queue)
{
    int *shared;
    do {
        shared = clSVMAlloc(context, 0, 64, 0);
        status = shared ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    } while (is_retried(__LINE__));
    RUN(queue, clEnqueueSVMMemFill(queue, shared, &(int){7}, sizeof(int), 64, 0, NULL, NULL));
    DO(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, 64, 0, NULL, NULL));
    CHECK(shared && shared[15] == 7);
    RUN(queue, clEnqueueSVMUnmap(queue, shared, 0, NULL, NULL));
    clSVMFree(context, shared);
}

static void use_kernel(cl_context context, cl_command_queue queue, cl_program program, cl_mem buffer, int n)
{
    cl_mem part, image;
    cl_sampler sampler;
    cl_kernel original, kernel;
    MAKE(part,
         clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 64}, &status));
    MAKE(image, clCreateImage2D(context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_R, CL_UNSIGNED_INT32}, 1,
                                1, 0, &(int){100}, &status));
    MAKE(sampler, clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, &status));
    DO(clCreateKernelsInProgram(program, 1, &original, NULL));
    DO(clSetKernelArg(original, 0, sizeof(cl_mem), (const void *)&part) |
       clSetKernelArg(original, 1, sizeof(int), NULL) |
       clSetKernelArg(original, 2, sizeof(cl_mem), (const void *)&image) |
       clSetKernelArg(original, 3, sizeof(cl_sampler), (const void *)&sampler) |
       clSetKernelArg(original, 4, sizeof n, &n));
    MAKE(kernel, clCloneKernel(original, &status));
    RUN(queue, clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){16}, (size_t[]){1}, 0, NULL, NULL));
    RUN(queue, clEnqueueCopyBuffer(queue, buffer, buffer, 0, 64, 64, 0, NULL, NULL));
    DO(clReleaseKernel(kernel) | clReleaseKernel(original) | clReleaseSampler(sampler) |
       clReleaseMemObject(image) | clReleaseMemObject(part));
}

static void use_device(cl_context context, cl_device_id device, cl_program program, cl_mem buffer, int n)
{
    cl_command_queue queue;
    MAKE(queue, clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status));
    char extensions[8192];
    DO(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL));
    CHECK(strstr(extensions, "cl_khr_fp64"));
    use_kernel(context, queue, program, buffer, n);
    int *mapped;
    MAKE(mapped, clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, 256, 0, NULL, NULL,
                                    &status));
    CHECK(mapped[0] == 115 + n && mapped[31] == 115 + n && mapped[32] == n);
    mapped[32]++;
    RUN(queue, clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
    int value = 0;
    DO(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 128, sizeof value, &value, 0, NULL, NULL));
    CHECK(value == n + 1);
    use_events(context, queue);
    cl_device_svm_capabilities svm;
    DO(clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm, NULL));
    if (svm)
        use_svm(context, queue);
    DO(clReleaseCommandQueue(queue));
}

// Returns whether the failure came.
static bool work_with_failure(cl_platform_id platform)
{
    has_failed = false;
    fail_allocation_after(turn);
    cl_device_id devices[MAX_DEVICES];
    cl_uint count;
    DO(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &count));
    CHECK(count == (strcmp(library, LIBRARY) == 0 ? 1 : 2));
    cl_context context;
    cl_mem buffer;
    MAKE(context,
         clCreateContext((cl_context_properties[]){CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0},
                         count, devices, NULL, NULL, &status));
    MAKE(buffer, clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 256, (int[64]){0}, &status));
    cl_program program = make_program(context, devices, count);
    for (cl_uint i = 0; i < count; i++)
        use_device(context, devices[i], program, buffer, (int)i);
    DO(clReleaseProgram(program) | clReleaseMemObject(buffer) | clReleaseContext(context));
    return stop_failing();
}

static cl_platform_id load_library(void)
{
    setenv("OCL_ICD_VENDORS", library, true);
    setenv("OCL_ICD_PLATFORM_SORT", "none", true); // which would have the loader find the devices
    setenv("ALSIKE_DEVICES", strcmp(library, LIBRARY) == 0 ? "cpu" : "remote", true);
    return find_alsike();
}

// This reaches what is done once in a process.
static void sweep_in_new_processes(void)
{
    cl_platform_id platform = load_library();
    for (turn = -1;; turn++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(120);
            _Exit(work_with_failure(platform) ? EXIT_SUCCESS : SWEEP_IS_OVER);
        }
        int ending = -1;
        CHECK(waitpid(child, &ending, 0) == child);
        if (WIFEXITED(ending) && WEXITSTATUS(ending) == SWEEP_IS_OVER)
            break;
        if (ending != 0)
            dprintf(STDERR_FILENO, "allocation %ld: status 0x%x\n", turn, ending);
    }
    CHECK(turn > 100);
}

static long settled_allocations(void)
{
    long count;
    do {
        count = live_allocations();
        usleep(50000);
    } while (count != live_allocations());
    return count;
}

// Pools grow and threads start in the first sweeps, but a leak would show in every one.
static void sweep_until_steady(void)
{
    cl_platform_id platform = load_library();
    long live = 0, growth = 1;
    for (int sweep = 0; sweep < 5 && growth > 0; sweep++) {
        for (turn = -1; work_with_failure(platform); turn++)
            continue;
        growth = settled_allocations() - live;
        live += growth;
    }
    if (growth > 0)
        printf("%ld blocks leaked", growth);
}

static void each_failure_is_reported_and_loses_nothing(void **state)
{
    library = *state;
    assert_scene_prints(sweep_in_new_processes, "");
}

static void no_failure_leaks(void **state)
{
    library = *state;
    assert_scene_prints(sweep_until_steady, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(each_failure_is_reported_and_loses_nothing, LIBRARY),
        cmocka_unit_test_prestate(no_failure_leaks, LIBRARY),
        cmocka_unit_test_prestate(each_failure_is_reported_and_loses_nothing, REMOTE_LIBRARY),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
