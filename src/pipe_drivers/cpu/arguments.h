// A launch's arguments: how they reach the kernel, and what they let its code assume.
#pragma once

#include "pipe_drivers/cpu/kernel.h"

// Writes them to the launch block. Local arguments start at `local_bytes`; returns where they end.
uint64_t place_arguments(const struct cpu_kernel *kernel, const struct als_pipe_argument *arguments,
                         uint64_t local_bytes, char *block);

// Adds the promises about memory, and the words of image formats and samplers. Leaves room for a local size.
void study_arguments(const struct cpu_kernel *kernel, const struct als_pipe_launch *launch,
                     struct als_cpu_variant *facts);
