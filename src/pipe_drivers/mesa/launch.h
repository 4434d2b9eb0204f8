// Turns a launch into a launch block and the grids that cover its range.
#pragma once

#include "pipe_drivers/mesa/version.h"

void mesa_suggest_local_size(struct als_pipe_screen *screen, const struct als_pipe_compute_state *state,
                             struct als_pipe_grid *grid);

// The task borrows nothing but the resources and the state. It needs `version` to be ready when it runs.
enum als_pipe_status launch_task_create(struct mesa_screen *screen, struct als_pipe_compute_state *state,
                                        const struct als_pipe_launch *launch, struct task **made,
                                        struct mesa_version **version, struct als_bytes *log);
