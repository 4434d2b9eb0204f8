// Runs plans on the first platform that the ICD loader offers. All OpenCL calls are here.
#pragma once

#include "plan.h"

#include <CL/cl.h>

enum {
    MESSAGE_SIZE = 4096
};

struct runner {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;

    const struct plan *plan;
    cl_program program;
    cl_mem buffers[MAX_BUFFERS];
    cl_kernel kernels[MAX_LAUNCHES]; // launches of one kernel share its object
    void *host;                      // its side of a transfer
    cl_mem pinning;                  // the buffer that `host` is a map of, if any

    char message[MESSAGE_SIZE]; // why a function returned false
};

// Whether or not this succeeds, runner_close frees what it made.
bool runner_open(struct runner *runner, cl_device_type type);
void runner_close(struct runner *runner);
// Puts the platform's name, the driver's version and the device's name in the message.
bool runner_describe(struct runner *runner);
bool runner_is_gpu(const struct runner *runner);

// Builds the plan's program and makes its buffers, in place of the last plan's.
bool runner_load(struct runner *runner, const struct plan *plan);
// `seconds` runs from the first enqueue to the return of clFinish, divided by the plan's repeats.
bool runner_time(struct runner *runner, double *seconds);
// Poisons the outputs, runs once, and reads the outputs into the plan's results.
bool runner_fetch_results(struct runner *runner);
