// Runs one kernel from a file, for trying the tools of docs/debugging.md.
//
//     run_kernel FILE OPTIONS KERNEL GLOBAL LOCAL [ARGUMENT]...
//
// FILE is source, SPIR-V (.spv) or a program binary (.bin). A LOCAL size of 0 leaves the choice to the
// device. For a pointer, the ARGUMENT is a number of floats, and a buffer starts as 0, 1, 2 and so on. Any
// other is an int, or a float if it has a point. The ends of each buffer are printed afterwards.
#include <CL/cl.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_ARGUMENT = 6,
    MAX_ARGUMENTS = 16,
    SHOWN = 4,
};

static void check(cl_int status, const char *action)
{
    if (status != CL_SUCCESS)
        errx(EXIT_FAILURE, "cannot %s: OpenCL error %d", action, status);
}

static cl_program load_program(cl_context context, cl_device_id device, const char *path)
{
    static char content[1 << 22];
    FILE *file = fopen(path, "rb");
    if (!file)
        err(EXIT_FAILURE, "%s", path);
    size_t size = fread(content, 1, sizeof content, file);
    fclose(file);
    const char *ending = strrchr(path, '.') ? strrchr(path, '.') : "";
    cl_program program;
    cl_int status;
    if (strcmp(ending, ".spv") == 0)
        program = clCreateProgramWithIL(context, content, size, &status);
    else if (strcmp(ending, ".bin") == 0)
        program = clCreateProgramWithBinary(
            context, 1, &device, &size, (const unsigned char *[]){(unsigned char *)content}, NULL, &status);
    else
        program = clCreateProgramWithSource(context, 1, (const char *[]){content}, &size, &status);
    check(status, "create the program");
    return program;
}

static void build(cl_program program, cl_device_id device, const char *options)
{
    static char text[1 << 16];
    cl_int status = clBuildProgram(program, 1, &device, options, NULL, NULL);
    if (clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL) == CL_SUCCESS)
        fputs(text, stderr);
    check(status, "build the program");
}

// The kernel takes the argument in only one of the three ways. Returns its buffer, if it has one.
static cl_mem set_argument(cl_context context, cl_kernel kernel, cl_uint index, const char *text)
{
    cl_float real = strtof(text, NULL);
    cl_int whole = (cl_int)strtol(text, NULL, 10);
    if (clSetKernelArg(kernel, index, 4, strchr(text, '.') ? (void *)&real : &whole) == CL_SUCCESS)
        return NULL;
    size_t size = (size_t)whole * sizeof(float);
    float *values = malloc(size);
    for (cl_int i = 0; values && i < whole; i++)
        values[i] = (float)i;
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, values, &status);
    free(values);
    check(status, "create a buffer");
    if (clSetKernelArg(kernel, index, sizeof buffer, (void *)&buffer) == CL_SUCCESS)
        return buffer;
    clReleaseMemObject(buffer);
    check(clSetKernelArg(kernel, index, size, NULL), "set an argument");
    return NULL;
}

static void print_buffer(cl_command_queue queue, cl_mem buffer, int index)
{
    size_t size;
    check(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL), "measure a buffer");
    cl_int status;
    float *values = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, size, 0, NULL, NULL, &status);
    check(status, "read a buffer");
    printf("argument %d:", index);
    for (size_t i = 0, count = size / sizeof(float); i < count; i++) {
        if (i < SHOWN || i + SHOWN >= count)
            printf(" %g", values[i]);
        else if (i == SHOWN)
            printf(" ...");
    }
    printf("\n");
    check(clEnqueueUnmapMemObject(queue, buffer, values, 0, NULL, NULL), "unmap a buffer");
}

int main(int count, char **words)
{
    if (count < FIRST_ARGUMENT || count > FIRST_ARGUMENT + MAX_ARGUMENTS)
        errx(2, "usage: run_kernel FILE OPTIONS KERNEL GLOBAL LOCAL [ARGUMENT]...");
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL), "find a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "create a context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "create a queue");
    cl_program program = load_program(context, device, words[1]);
    build(program, device, words[2]);
    cl_kernel kernel = clCreateKernel(program, words[3], &status);
    check(status, "find the kernel");

    cl_mem buffers[MAX_ARGUMENTS] = {0};
    for (int i = 0; i < count - FIRST_ARGUMENT; i++)
        buffers[i] = set_argument(context, kernel, i, words[FIRST_ARGUMENT + i]);
    size_t global = strtoull(words[4], NULL, 10), local = strtoull(words[5], NULL, 10);
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, local ? &local : NULL, 0, NULL, NULL),
          "launch the kernel");
    status = clFinish(queue);
    if (status != CL_SUCCESS)
        printf("the kernel failed with OpenCL error %d\n", status);
    for (int i = 0; i < MAX_ARGUMENTS; i++) {
        if (!buffers[i])
            continue;
        print_buffer(queue, buffers[i], i);
        clReleaseMemObject(buffers[i]);
    }
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return status == CL_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}
