// Fences and timestamps, which are both CUDA events.
#pragma once

#include "pipe_drivers/nvidia/context.h"

enum als_pipe_status gpu_timestamp(struct als_pipe_context *base, uint64_t *nanoseconds);
enum als_pipe_status gpu_flush(struct als_pipe_context *base, struct als_pipe_fence **fence);
bool gpu_fence_is_done(struct als_pipe_screen *screen, struct als_pipe_fence *fence);
enum als_pipe_status gpu_fence_finish(struct als_pipe_screen *screen, struct als_pipe_fence *fence,
                                      struct als_bytes *reason);

// For a command that has begun.
cuda_result record_timestamp(struct gpu_context *context, uint64_t *nanoseconds);
// Appends what is known of which kernel could have caused a fault.
void name_suspects(const struct batch *batch, struct als_bytes *reason);
// Frees what a context that is being destroyed still holds.
void drop_fences(struct gpu_context *context);
