#include "scene.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_SECONDS 300

void fail_scene(const char *condition, const char *file, int line)
{
    dprintf(STDERR_FILENO, "%s:%d: not true: %s\n", file, line, condition);
    _Exit(EXIT_FAILURE);
}

void assert_scene_prints(void (*scene)(void), const char *expected)
{
    FILE *output = tmpfile();
    assert_non_null(output);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        // Otherwise cmocka would go on to the next test in this process too.
        for (int number = 1; number < SIGRTMIN; number++)
            signal(number, SIG_DFL);
        dup2(fileno(output), STDOUT_FILENO);
        dup2(fileno(output), STDERR_FILENO);
        alarm(MOST_SECONDS);
        scene();
        exit(EXIT_SUCCESS);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    char text[4096] = "";
    assert_true(pread(fileno(output), text, sizeof text - 1, 0) >= 0);
    fclose(output);
    assert_string_equal(text, expected);
    assert_int_equal(status, 0);
}

cl_platform_id find_alsike(void)
{
    cl_platform_id platforms[16];
    cl_uint count = 0;
    CHECK(clGetPlatformIDs(16, platforms, &count) == CL_SUCCESS);
    for (cl_uint i = 0; i < count && i < 16; i++) {
        char name[256] = "";
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (strcmp(name, "Alsike") == 0)
            return platforms[i];
    }
    fail_scene("Alsike is a platform", __FILE__, __LINE__);
}

struct application open_device(cl_platform_id platform, cl_device_type type)
{
    struct application made = {0};
    CHECK(clGetDeviceIDs(platform, type, 1, &made.device, NULL) == CL_SUCCESS);
    made.context = clCreateContext(NULL, 1, &made.device, NULL, NULL, NULL);
    CHECK(made.context);
    made.queue = clCreateCommandQueue(made.context, made.device, 0, NULL);
    made.buffer = clCreateBuffer(made.context, CL_MEM_COPY_HOST_PTR, sizeof(int), &(int){0}, NULL);
    CHECK(made.queue && made.buffer);
    return made;
}

void build_kernel(struct application *application, const char *source, const char *options)
{
    application->program = clCreateProgramWithSource(application->context, 1, &source, NULL, NULL);
    CHECK(clBuildProgram(application->program, 0, NULL, options, NULL, NULL) == CL_SUCCESS);
    application->kernel = clCreateKernel(application->program, "k", NULL);
    CHECK(clSetKernelArg(application->kernel, 0, sizeof(cl_mem), (const void *)&application->buffer) ==
          CL_SUCCESS);
}

struct application open_application(const char *source)
{
    struct application application = open_device(find_alsike(), CL_DEVICE_TYPE_CPU);
    build_kernel(&application, source, "");
    return application;
}

int read_value(const struct application *application)
{
    int value = -1;
    CHECK(clEnqueueReadBuffer(application->queue, application->buffer, CL_TRUE, 0, sizeof value, &value, 0,
                              NULL, NULL) == CL_SUCCESS);
    return value;
}

int run_kernel(const struct application *application)
{
    CHECK(clEnqueueTask(application->queue, application->kernel, 0, NULL, NULL) == CL_SUCCESS);
    return read_value(application);
}

void close_application(const struct application *application)
{
    if (application->kernel)
        CHECK((clReleaseKernel(application->kernel) | clReleaseProgram(application->program)) == CL_SUCCESS);
    CHECK((clReleaseMemObject(application->buffer) | clReleaseCommandQueue(application->queue) |
           clReleaseContext(application->context)) == CL_SUCCESS);
}
