// The changes to a kernel's best build so far that are worth timing, in the order in which they are tried.
#pragma once

#include "pipe_drivers/cpu/recipe.h"

enum step {
    // Without it, vector code can lose to scalar code for no fault of its own.
    STEP_PREFETCH_FAR,
    STEP_SCALAR_CODE,
    STEP_OTHER_VECTORS,
    STEP_DISSOLVE_GROUPS,
    STEP_OTHER_AXIS,
    STEP_NO_TURNS,
    STEP_ALWAYS_GATHER,
    STEP_NEVER_GATHER,
    STEP_WIDER,
    STEP_NARROWER,
    STEP_MORE_ROWS,
    STEP_FEWER_ROWS,
    STEP_OTHER_ORDER,
    STEP_PREFETCH_NEAR,
    // What these give serves only some launches.
    STEP_KNOWN_SCALARS,
    STEP_STREAM_STORES,
    STEP_COUNT,
};

#define FIRST_GUARDED_STEP STEP_KNOWN_SCALARS

// What has been seen of the launches.
struct habits {
    uint32_t changed; // the scalars that have not kept their first value
    uint32_t first_values[MAX_SCALARS];
};

// Changes `recipe`, whose code has these needs. False if the step has nothing to offer this launch.
bool take_step(enum step step, struct recipe *recipe, const struct als_cpu_needs *needs,
               const struct habits *habits, const struct cpu_kernel *kernel,
               const struct als_pipe_launch *launch);
// Whether a step that gained is taken again.
bool step_repeats(enum step step);
const char *step_name(enum step step);
