// The command that runs a kernel over a range.
#pragma once

#include "state_tracker/kernel.h"

// Captures the kernel's arguments, which must all be set and valid. An empty grid gives a command that does
// nothing. NULL if memory runs out.
struct command *command_launch(cl_kernel kernel, const struct kernel_on_device *on_device,
                               const struct als_pipe_grid *grid);
