// Looks for a faster build of a kernel that keeps the processor busy.
#pragma once

#include "pipe_drivers/cpu/version.h"

// What one launch does for the search.
struct attempt {
    const struct build *build;
    bool is_timed;
    // NULL, or what finishes the launch once it has taken `allowance` nanoseconds of processor time.
    const struct build *fallback;
    uint64_t allowance;

    // For the launch to fill in.
    _Atomic uint64_t processor_nanoseconds; // if it is timed
    atomic_bool fell_back;

    uint64_t began; // 0 unless the search is this launch's
};

bool may_search(const struct als_cpu_variant *facts);

// `is_brief` says that the launch is expected to be too short to measure. The attempt lacks a build only
// under TUNING_EACH, and `log` then says why.
void begin_attempt(struct attempt *attempt, struct version *version, const struct cpu_kernel *kernel,
                   const struct als_pipe_launch *launch, bool is_brief, struct als_bytes *log);
void end_attempt(const struct attempt *attempt, struct version *version, const struct cpu_kernel *kernel,
                 const struct als_pipe_launch *launch, bool has_run);
void end_search(struct version *version);
