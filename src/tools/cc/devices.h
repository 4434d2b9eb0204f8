// The device that alsike-cc compiles for, which need not be in the machine.
#pragma once

#include "alsike/compiler/request.h"
#include "tools/cc/options.h"

struct device {
    enum device_kind {
        DEVICE_CPU,
        DEVICE_NVIDIA,
        DEVICE_AMD,
        DEVICE_MESA,
    } kind;
    const char *name; // as --arch gives it
    struct als_target target;
    uint32_t architecture; // an als_cpu_architecture, or NVIDIA's compute capability
    uint32_t features;     // als_cpu_feature bits
};

// Ends the process if --arch is unknown, or does not suit the output.
struct device choose_device(const struct command_line *line);
// The `variant` of a request for the kernel's code: for a typical launch, unless the command line says more.
struct als_bytes describe_launch(const struct device *device, const struct command_line *line,
                                 const struct als_kernel_info *kernel);
