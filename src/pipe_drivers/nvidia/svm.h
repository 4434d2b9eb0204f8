// Coarse-grained shared virtual memory.
#pragma once

#include "pipe_drivers/nvidia/resource.h"

// Gives the resource one address for the host and the GPU, or opens to this GPU the one that it has.
cuda_result svm_place(struct gpu *gpu, struct gpu_resource *resource);
void svm_vacate(struct gpu_resource *resource);
