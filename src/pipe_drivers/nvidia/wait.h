// Waiting for the GPU without holding a processor.
#pragma once

#include "pipe_drivers/nvidia/cuda.h"

// `forecast` is how long the last wait of this kind took, or 0. It is updated.
cuda_result wait_for_event(cuda_event event, uint64_t *forecast);
