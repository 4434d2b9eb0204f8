// A kernel object: one kernel of a program's executables, and the arguments set so far. As the specification
// allows, setting an argument must not race with any other use of the same object.
#pragma once

#include "state_tracker/program.h"

// The kernel on one of the program's devices. All NULL if that has no executable.
struct kernel_on_device {
    struct binary *binary;
    const struct als_kernel_info *info;
    struct als_pipe_compute_state *state;
};

// Its als_argument_info says which fields count. The specification forbids retaining the memory object.
struct kernel_argument {
    bool is_set;
    uint32_t sampler;
    cl_mem memory;
    const void *svm_pointer;
    size_t local_bytes;
    size_t value_offset; // into the kernel's values
};

struct _cl_kernel {
    struct object object;
    cl_program program;
    const struct als_kernel_info *info; // of some device; the name and the arguments are the same on all
    struct kernel_on_device *devices;
    struct kernel_argument *arguments;
    char *values;
    size_t value_bytes;
    const void **indirect_pointers; // to SVM that the kernel reaches other than through an argument
    size_t indirect_count;
};

cl_int kernel_create(cl_program program, const char *name, cl_kernel *kernel);
cl_kernel kernel_clone(cl_kernel original);
// The pointers need not be aligned. Returns false if memory runs out.
bool kernel_set_indirect_pointers(cl_kernel kernel, const void *pointers, size_t count);

// What runs on the device: its own executable or its nearest ancestor's. NULL if there is none.
const struct kernel_on_device *kernel_for_device(cl_kernel kernel, cl_device_id device);

size_t kernel_max_group_size(const struct kernel_on_device *kernel);
// Of its variables and of the arguments set so far; the greatest cl_ulong if the sum overflows.
cl_ulong kernel_local_bytes(cl_kernel kernel, const struct kernel_on_device *on_device);
