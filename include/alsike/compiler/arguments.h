// Where a kernel's arguments lie in a launch block, on every device.
#pragma once

#include "alsike/compiler/cpu_image.h"
#include "alsike/compiler/program.h"

#include <stdint.h>

// The arguments follow the block's header in order, each placed by this function, starting with *end at the
// size of the header. A pointer is its address; a local argument is a 64-bit offset; a sampler is its 32 bits
// as in OpenCL C, in a 64-bit word; an image is an als_cpu_image.
static inline uint32_t als_place_argument(const struct als_argument_info *argument, uint32_t *end)
{
    uint32_t alignment = argument->alignment < 4 ? 4 : argument->alignment;
    uint32_t offset = (*end + alignment - 1) / alignment * alignment;
    *end = offset + (argument->kind == ALS_ARGUMENT_IMAGE ? sizeof(struct als_cpu_image) : argument->size);
    return offset;
}
