// Copies of boxes of bytes, in the calls that CUDA has for them.
#pragma once

#include "pipe_drivers/nvidia/cuda.h"

struct box_place {
    int memory; // CUDA_IN_HOST or CUDA_IN_DEVICE
    uint64_t address;
    size_t row_pitch;
    size_t slice_pitch;
};

// The place of the box that starts `x` bytes, `y` rows and `z` slices into this one.
static inline struct box_place box_within(struct box_place place, size_t x, size_t y, size_t z)
{
    place.address += x + (y * place.row_pitch) + (z * place.slice_pitch);
    return place;
}

// Host memory without gaps.
static inline struct box_place packed_box(const void *host, const size_t extent[3])
{
    return (struct box_place){CUDA_IN_HOST, (uintptr_t)host, extent[0], extent[0] * extent[1]};
}

cuda_result record_box_copy(cuda_stream stream, struct box_place to, struct box_place from,
                            const size_t extent[3]);
// Copies at once between two boxes of the host. `passes_cache` leaves the result out of the processor's
// cache.
void copy_host_box(struct box_place to, struct box_place from, const size_t extent[3], bool passes_cache);
