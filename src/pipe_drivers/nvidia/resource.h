// Memory on the GPU.
#pragma once

#include "pipe_drivers/nvidia/gpu.h"

struct gpu_resource {
    struct als_pipe_resource base;
    cuda_address address;         // 0 if the GPU was lost before the resource was made
    struct svm_slab *slab;        // if it owns shared virtual memory
    _Atomic(struct view *) views; // through which textures read it
    struct leftover leftover;
};

static inline struct gpu_resource *as_gpu_resource(struct als_pipe_resource *resource)
{
    return (struct gpu_resource *)resource;
}

struct als_pipe_resource *gpu_resource_create(struct als_pipe_screen *screen,
                                              const struct als_pipe_resource *template);
void gpu_resource_destroy(struct als_pipe_screen *screen, struct als_pipe_resource *base);
