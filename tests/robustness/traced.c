// The application that test_trace.py traces. On each device it builds and runs a kernel, and moves its
// buffer. Its argument may name one more thing to do.
#include "scene.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void run_odd_kernel(struct application *application, const char *path)
{
    static unsigned char module[65536];
    FILE *file = fopen(path, "r");
    CHECK(file);
    size_t size = fread(module, 1, sizeof module, file);
    fclose(file);
    cl_program program = clCreateProgramWithBinary(application->context, 1, &application->device, &size,
                                                   (const unsigned char *[]){module}, NULL, NULL);
    CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL) == CL_SUCCESS);
    CHECK(clCreateKernelsInProgram(program, 1, &application->kernel, NULL) == CL_SUCCESS);
    CHECK(clSetKernelArg(application->kernel, 0, sizeof(cl_mem), (const void *)&application->buffer) ==
          CL_SUCCESS);
    run_kernel(application);
}

static struct application work(cl_device_type type)
{
    struct application application = open_device(find_alsike(), type);
    build_kernel(&application, COUNTING_SOURCE, "-D A=\"b c\"");
    for (int i = 0; i < 3; i++)
        CHECK(clEnqueueTask(application.queue, application.kernel, 0, NULL, NULL) == CL_SUCCESS);
    CHECK(read_value(&application) == 3);
    return application;
}

static void work_on_cpu(void)
{
    work(CL_DEVICE_TYPE_CPU);
}

int main(int count, char **arguments)
{
    const char *extra = count > 1 ? arguments[1] : "";
    if (strcmp(extra, "limit") == 0)
        CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){16384, 16384}) == 0);
    if (strcmp(extra, "atexit") == 0)
        atexit(work_on_cpu);
    struct application application = work(CL_DEVICE_TYPE_CPU);
    if (strcmp(extra, "gpu") == 0)
        work(CL_DEVICE_TYPE_GPU);
    if (strcmp(extra, "odd") == 0)
        run_odd_kernel(&application, arguments[2]);
    for (int i = 0; strcmp(extra, "limit") == 0 && i < 200; i++)
        run_kernel(&application);
    if (strcmp(extra, "careless") == 0) {
        closefrom(STDERR_FILENO + 1);
        CHECK(chdir("/") == 0);
        work_on_cpu();
        _Exit(EXIT_SUCCESS);
    }
    if (strcmp(extra, "fork") == 0) {
        pid_t child = fork();
        work_on_cpu();
        CHECK(child == 0 || waitpid(child, NULL, 0) == child);
    }
    return EXIT_SUCCESS;
}
