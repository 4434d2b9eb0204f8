// Building, compiling and linking. Each runs to its end on the calling thread, with no lock held.
#pragma once

#include "state_tracker/program.h"

enum build_step {
    STEP_BUILD,
    STEP_COMPILE,
    STEP_LINK,
};

// Borrows all that it points to.
struct build_job {
    enum build_step step;
    const char *options; // not NULL
    const cl_device_id *devices;
    cl_uint device_count; // 0 for all of the program's

    const struct als_header *headers; // of a compilation
    size_t header_count;
    const cl_program *inputs; // of a link
    size_t input_count;
};

// Returns the entry point's result. If the work could not begin, *reason says why and the program is
// unchanged; otherwise it is NULL, and the build logs explain any failure.
cl_int program_run_job(cl_program program, const struct build_job *job, const char **reason);
