// Steps that the tests of programs share. The caller releases the programs that these return.
#pragma once

#include "harness/harness.h"

static inline cl_program from_source(struct harness *cl, const char *source)
{
    cl_int error;
    cl_program program = clCreateProgramWithSource(cl->context, 1, &source, NULL, &error);
    assert_cl_success(error);
    return program;
}

// The binary for the program's only device.
static inline unsigned char *binary_of(struct harness *cl, cl_program program, size_t *size)
{
    assert_cl_success(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof *size, size, NULL));
    assert_true(*size > 0);
    unsigned char *binary = harness_allocate(cl, *size);
    assert_cl_success(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary, NULL));
    return binary;
}

static inline cl_program through_binary(struct harness *cl, cl_program program)
{
    size_t size;
    const unsigned char *binary = binary_of(cl, program, &size);
    cl_int status, error;
    cl_program loaded =
        clCreateProgramWithBinary(cl->context, 1, &cl->device, &size, &binary, &status, &error);
    assert_cl_success(error);
    assert_cl_success(status);
    return loaded;
}

// For the queries whose answers have 32 bits.
static inline cl_int build_number(struct harness *cl, cl_program program, cl_program_build_info name)
{
    cl_int value;
    assert_cl_success(clGetProgramBuildInfo(program, cl->device, name, sizeof value, &value, NULL));
    return value;
}

// Runs `kernel void k(global int *)` as one work-item, and returns what it stores.
static inline cl_int result_of(struct harness *cl, cl_program program)
{
    cl_int error, result = 0;
    cl_kernel kernel = clCreateKernel(program, "k", &error);
    assert_cl_success(error);
    harness_launch_on(cl, kernel, &result, sizeof result, 1, 1);
    assert_cl_success(clReleaseKernel(kernel));
    return result;
}
