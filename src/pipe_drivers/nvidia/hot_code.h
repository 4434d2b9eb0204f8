// Code for a kernel that keeps being launched with the same sizes and scalars.
#pragma once

#include "pipe_drivers/nvidia/kernel.h"

// Returns the version's best code for this block, and may start making better. Needs the kernel's lock.
const struct code *choose_hot_code(struct gpu_kernel *kernel, struct version *version, const char *block);
