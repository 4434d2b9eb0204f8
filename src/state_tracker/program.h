// A program object: what it was made from, and the state of its build for each of its devices.
#pragma once

#include "state_tracker/binary.h"

enum program_origin {
    PROGRAM_FROM_SOURCE,
    PROGRAM_FROM_IL,
    PROGRAM_FROM_BINARY,
    PROGRAM_FROM_LINK,
};

struct build {
    cl_build_status status;
    bool was_asked_for; // for this very device, rather than for an ancestor
    struct als_bytes options;
    struct als_bytes log;
    struct binary *binary; // or NULL
    struct als_bytes spir; // a module given in place of a binary; constant
};

struct _cl_program {
    struct object object;
    cl_context context;
    enum program_origin origin;
    struct als_bytes input; // the source or the IL
    cl_uint device_count;
    cl_device_id *devices;

    pthread_mutex_t lock; // guards the rest
    struct build *builds; // for each device
    size_t kernel_count;  // of the objects attached, which forbid a build
    struct als_specialization_constant *constants;
    size_t constant_count;
};

// The caller fills in the input, or loads the binaries.
cl_program program_create(cl_context context, enum program_origin origin, const cl_device_id *devices,
                          cl_uint device_count);
// With CL_INVALID_BINARY the log says why.
cl_int program_load_binary(cl_program program, cl_uint device_index, const void *bytes, size_t size,
                           struct als_bytes *log);
cl_int program_set_constant(cl_program program, uint32_t id, const void *value, size_t size);

// The index of the device, or else of its nearest ancestor among the program's; -1 if there is none.
int program_device_index(cl_program program, cl_device_id device);

// With the lock held: the executable for a device, or NULL. One given as a binary counts before it is built,
// since applications rely on that.
static inline struct binary *program_executable(cl_program program, cl_uint device_index)
{
    const struct build *build = &program->builds[device_index];
    if (build->status == CL_BUILD_IN_PROGRESS || build->status == CL_BUILD_ERROR || !build->binary)
        return NULL;
    return build->binary->program->kind == ALS_PROGRAM_EXECUTABLE ? build->binary : NULL;
}

// Appends the name of each kernel of any device's executable, with a NUL after each. Returns false if there
// is no executable.
bool program_kernel_names(cl_program program, struct als_bytes *names, size_t *count);
