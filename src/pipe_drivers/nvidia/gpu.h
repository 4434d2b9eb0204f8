// One GPU: its screen, and the CUDA context that is made when it is first used.
#pragma once

#include "alsike/pipe/screen.h"
#include "pipe_drivers/nvidia/cuda.h"

#include <pthread.h>
#include <stdatomic.h>

// Something that CUDA frees only after waiting for every kernel on the GPU.
struct leftover {
    struct leftover *next;
    size_t bytes;
    void (*dispose)(struct leftover *leftover); // frees this structure too
};

// An event whose time on the host's clock is known.
struct clock_anchor {
    pthread_mutex_t lock;
    cuda_event event;
    uint64_t nanoseconds;
};

struct gpu {
    struct als_pipe_screen base;
    struct als_pipe_caps caps;
    char name[128];
    int device;
    uint32_t architecture;
    uint32_t driver_version;
    uint32_t shared_bytes; // that a block can have
    uint32_t texture_alignment;
    uint32_t max_texture_pitch;
    bool has_pools;

    _Atomic(cuda_context) context;
    _Atomic cuda_result loss;         // why nothing can run any more
    cuda_stream service;              // has no kernels or copies, so what it is given ends at once
    cuda_pool pool;                   // or NULL
    atomic_uint open_batches;         // runs of commands that are not yet known to have ended
    atomic_size_t spare_shadow_bytes; // of the images that could be read without one
    struct clock_anchor anchor;

    pthread_mutex_t lock; // for starting, and for these lists
    _Atomic(struct leftover *) leftovers;
    size_t leftover_bytes;
    struct lane *idle_lanes;
};

static inline struct gpu *as_gpu(struct als_pipe_screen *screen)
{
    return (struct gpu *)screen;
}

// Makes the GPU's context current, above any that the application has. Unless that fails, gpu_leave follows.
cuda_result gpu_enter(struct gpu *gpu);
void gpu_leave(void);

// The status for a result. Notes a loss of the device, and appends the reason for any failure.
enum als_pipe_status gpu_judge(struct gpu *gpu, cuda_result result, struct als_bytes *reason);

// These are called between gpu_enter and gpu_leave.

// Disposes of the leftover once the GPU is idle, or too many have gathered.
void gpu_retire(struct gpu *gpu, struct leftover *leftover);
void gpu_open_batch(struct gpu *gpu);
void gpu_close_batch(struct gpu *gpu);
// Gives back all memory that is held but not in use, for an allocation to be tried again.
void gpu_reclaim(struct gpu *gpu);
