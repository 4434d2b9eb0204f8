// Builds and runs a kernel on every platform, all in one process and all alive at once, and says how each
// did. Drivers that load different versions of LLVM are apt to break one another here.
#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>

enum {
    MOST_PLATFORMS = 16,
    COUNT = 64,
    ROUNDS = 2, // so that each compiles once more after all the others have
};

static const char *source =
    "kernel void k(global int *p) { p[get_global_id(0)] = get_global_id(0) * FACTOR; }";

// Nothing is released, so that no driver unloads its compiler. A call that fails makes the later ones fail.
static bool runs_kernel(cl_device_id device, int factor)
{
    cl_int values[COUNT] = {0};
    char options[32];
    snprintf(options, sizeof options, "-D FACTOR=%d", factor);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 1, &device, options, NULL, NULL) != CL_SUCCESS) {
        char log[4096] = "";
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fputs(log, stderr);
    }
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, NULL, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    for (int i = 0; i < COUNT; i++) {
        if (values[i] != i * factor)
            return false;
    }
    return true;
}

int main(void)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
    for (int round = 1; round <= ROUNDS; round++) {
        for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++) {
            char name[256] = "";
            cl_device_id device;
            clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
            const char *outcome = "has no device";
            if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS)
                outcome = runs_kernel(device, round + 2) ? "is right" : "is wrong";
            printf("round %d: %s %s\n", round, name, outcome);
            fflush(stdout);
        }
    }
    return 0;
}
