// Textures of images.
#pragma once

#include "pipe_drivers/nvidia/context.h"
#include "pipe_drivers/nvidia/resource.h"

// Whether the texture units can read this image argument.
bool can_be_texture(const struct gpu *gpu, const struct als_pipe_argument *argument);
// Gives a texture of the image, up to date for the next command of the stream. `sampler` is as in OpenCL C.
cuda_result find_texture(struct gpu_context *context, const struct als_pipe_argument *argument,
                         uint32_t sampler, cuda_texture *texture);
// For each command that may write the resource.
void note_write(struct gpu_resource *resource);
// `gpu` is NULL if it is lost.
void drop_views(struct gpu *gpu, struct gpu_resource *resource);
