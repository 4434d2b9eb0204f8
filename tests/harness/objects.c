#include "harness/objects.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum object_kind {
    OBJECT_PROGRAM,
    OBJECT_KERNEL,
    OBJECT_BUFFER,
    OBJECT_HOST_MEMORY,
};

struct harness_object {
    struct harness_object *next;
    enum object_kind kind;
    void *handle;
};

static void *keep(struct harness *cl, enum object_kind kind, void *handle)
{
    assert_non_null(handle);
    struct harness_object *object = malloc(sizeof *object);
    assert_non_null(object);
    *object = (struct harness_object){.next = cl->objects, .kind = kind, .handle = handle};
    cl->objects = object;
    return handle;
}

void harness_release_objects(struct harness *cl)
{
    while (cl->objects) {
        struct harness_object object = *cl->objects;
        free(cl->objects);
        cl->objects = object.next;
        switch (object.kind) {
        case OBJECT_PROGRAM:
            assert_cl_success(clReleaseProgram(object.handle));
            break;
        case OBJECT_KERNEL:
            assert_cl_success(clReleaseKernel(object.handle));
            break;
        case OBJECT_BUFFER:
            assert_cl_success(clReleaseMemObject(object.handle));
            break;
        case OBJECT_HOST_MEMORY:
            free(object.handle);
            break;
        }
    }
}

void *harness_allocate(struct harness *cl, size_t size)
{
    const size_t alignment = sizeof(cl_long16);
    size_t rounded = (size / alignment + 1) * alignment;
    return memset(keep(cl, OBJECT_HOST_MEMORY, aligned_alloc(alignment, rounded)), 0, rounded);
}

cl_program harness_try_build(struct harness *cl, const char *source, const char *options, cl_int *status)
{
    cl_program program = clCreateProgramWithSource(cl->context, 1, &source, NULL, status);
    assert_cl_success(*status);
    keep(cl, OBJECT_PROGRAM, program);
    *status = clBuildProgram(program, 1, &cl->device, options, NULL, NULL);
    return program;
}

const char *harness_build_log(struct harness *cl, cl_program program)
{
    size_t size;
    assert_cl_success(clGetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size));
    char *log = harness_allocate(cl, size + 1);
    assert_cl_success(clGetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_LOG, size, log, NULL));
    return log;
}

cl_program harness_build(struct harness *cl, const char *source, const char *options)
{
    cl_int status;
    cl_program program = harness_try_build(cl, source, options, &status);
    if (status != CL_SUCCESS) {
        // Not through cmocka, which cuts a message short at 1 KiB.
        fputs(harness_build_log(cl, program), stderr);
        fail_msg("clBuildProgram gave %s", harness_error_name(status));
    }
    return program;
}

cl_kernel harness_kernel(struct harness *cl, cl_program program, const char *name)
{
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    if (status != CL_SUCCESS)
        fail_msg("clCreateKernel(\"%s\") gave %s", name, harness_error_name(status));
    return keep(cl, OBJECT_KERNEL, kernel);
}

cl_mem harness_buffer(struct harness *cl, size_t size, const void *contents)
{
    void *zeros = contents ? NULL : calloc(size, 1);
    cl_int status;
    cl_mem buffer = clCreateBuffer(cl->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, size,
                                   contents ? (void *)contents : zeros, &status);
    free(zeros);
    assert_cl_success(status);
    return keep(cl, OBJECT_BUFFER, buffer);
}
