// Launches a kernel.
#pragma once

#include "pipe_drivers/nvidia/context.h"

enum als_pipe_status gpu_launch_grid(struct als_pipe_context *base, struct als_pipe_compute_state *state,
                                     const struct als_pipe_launch *launch);
