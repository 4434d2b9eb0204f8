// Multiplies two matrices on the first OpenCL device, with a kernel written as for a GPU: tiles in local
// memory, and barriers in a loop. Nothing here is particular to Alsike.
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    SIZE = 512,
    TILE = 16,
    RUNS = 5
};

static const char *source =
    "kernel void multiply(global const float *a, global const float *b, global float *c, int size)\n"
    "{\n"
    "    local float a_tile[TILE][TILE], b_tile[TILE][TILE];\n"
    "    int column = get_global_id(0), row = get_global_id(1);\n"
    "    int x = get_local_id(0), y = get_local_id(1);\n"
    "    float sum = 0;\n"
    "    for (int start = 0; start < size; start += TILE) {\n"
    "        a_tile[y][x] = a[row * size + start + x];\n"
    "        b_tile[y][x] = b[(start + y) * size + column];\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "        for (int k = 0; k < TILE; k++)\n"
    "            sum += a_tile[y][k] * b_tile[k][x];\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    }\n"
    "    c[row * size + column] = sum;\n"
    "}\n";

static float a[SIZE][SIZE], b[SIZE][SIZE], c[SIZE][SIZE];

static void check(cl_int status, const char *action)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "Could not %s: OpenCL error %d\n", action, status);
    exit(EXIT_FAILURE);
}

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static cl_device_id choose_device(void)
{
    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL), "find a device");

    char platform_name[256], device_name[256];
    check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL),
          "name the platform");
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof device_name, device_name, NULL), "name the device");
    printf("Platform: %s\nDevice:   %s\n", platform_name, device_name);
    return device;
}

static cl_kernel build_kernel(cl_context context, cl_device_id device)
{
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status, "create the program");

    char options[32], log[4096];
    snprintf(options, sizeof options, "-D TILE=%d", TILE);
    status = clBuildProgram(program, 1, &device, options, NULL, NULL);
    if (status != CL_SUCCESS &&
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL) == CL_SUCCESS)
        fputs(log, stderr);
    check(status, "build the program");

    cl_kernel kernel = clCreateKernel(program, "multiply", &status);
    check(status, "create the kernel");
    clReleaseProgram(program);
    return kernel;
}

// The best of several runs, since the first may include generating machine code.
static double time_kernel(cl_command_queue queue, cl_kernel kernel)
{
    const size_t global[] = {SIZE, SIZE}, local[] = {TILE, TILE};
    double best = 0;
    for (int run = 0; run < RUNS; run++) {
        double start = milliseconds();
        check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, local, 0, NULL, NULL), "run the kernel");
        check(clFinish(queue), "wait for the kernel");
        double time = milliseconds() - start;
        if (run == 0 || time < best)
            best = time;
    }
    return best;
}

// Small whole numbers, so that the sums are exact in any order.
static void fill_inputs(void)
{
    for (int row = 0; row < SIZE; row++) {
        for (int column = 0; column < SIZE; column++) {
            a[row][column] = (row * 7 + column * 3) % 17 - 8;
            b[row][column] = (row * 5 + column * 11) % 13 - 6;
        }
    }
}

static int count_wrong_elements(void)
{
    int wrong = 0;
    for (int row = 0; row < SIZE; row++) {
        float expected[SIZE] = {0};
        for (int k = 0; k < SIZE; k++)
            for (int column = 0; column < SIZE; column++)
                expected[column] += a[row][k] * b[k][column];
        for (int column = 0; column < SIZE; column++)
            wrong += c[row][column] != expected[column];
    }
    return wrong;
}

int main(void)
{
    cl_device_id device = choose_device();
    cl_int status;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "create a context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "create a queue");
    cl_kernel kernel = build_kernel(context, device);

    fill_inputs();
    void *matrices[] = {a, b, c};
    cl_mem buffers[3];
    for (cl_uint i = 0; i < 3; i++) {
        buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof c, matrices[i], &status);
        check(status, "create a buffer");
        check(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]), "pass a buffer");
    }
    check(clSetKernelArg(kernel, 3, sizeof(cl_int), &(cl_int){SIZE}), "pass the size");

    double time = time_kernel(queue, kernel);
    check(clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, sizeof c, c, 0, NULL, NULL), "read the product");

    for (cl_uint i = 0; i < 3; i++)
        clReleaseMemObject(buffers[i]);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);

    int wrong = count_wrong_elements();
    if (wrong) {
        fprintf(stderr, "%d of %d elements are wrong\n", wrong, SIZE * SIZE);
        return EXIT_FAILURE;
    }
    printf("Multiplied two %d x %d matrices in %.2f ms (%.1f GFLOP/s); every element is right.\n", SIZE, SIZE,
           time, 2e-6 * SIZE * SIZE * SIZE / time);
    return EXIT_SUCCESS;
}
