// Transfers to and from ordinary host memory, by way of pinned memory.
#pragma once

#include "pipe_drivers/nvidia/box.h"
#include "pipe_drivers/nvidia/context.h"

// Returns when it has done with the host's memory: a read has then ended, and a write is in the stream.
cuda_result stage_transfer(struct gpu_context *context, struct box_place to, struct box_place from,
                           const size_t extent[3]);
