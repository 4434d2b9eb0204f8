// Runs kernels that are meant to fail, and hears what the library says of them.
#pragma once

#include "harness/harness.h"

struct outcome {
    cl_int status; // of the launch's event
    const char *message;
};

// A `local` of NULL leaves the size to the device.
struct outcome launch_and_listen(struct harness *cl, cl_kernel kernel, cl_uint dimensions,
                                 const size_t *global, const size_t *local);
