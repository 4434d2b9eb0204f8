// Host memory that the GPUs' copy engines reach directly.
#pragma once

#include "pipe_drivers/nvidia/gpu.h"

void *pinned_allocate(struct als_pipe_screen *screen, size_t size);
void pinned_free(struct als_pipe_screen *screen, void *address, size_t size);
// Whether all of the bytes are in one such allocation.
bool is_pinned(const void *address, size_t size);
