// The code of one version of a kernel: PTX from the compiler, made ready by CUDA's.
#pragma once

#include "alsike/compiler/ptx_abi.h"
#include "pipe_drivers/nvidia/gpu.h"

struct code {
    struct leftover leftover;
    cuda_module module;
    cuda_function function;
    uint32_t max_local_bytes;
    struct als_ptx_needs needs;
    struct als_ptx_variant variant;
};

// The request borrows the variant, whose unused words must be zero, since it is a cache key.
struct als_generate_request code_request(const struct gpu *gpu, const struct als_pipe_compute_state *state,
                                         const struct als_ptx_variant *variant);

// These append the reason for a failure to `log`. The first takes what the compiler made of the request.
enum als_pipe_status code_load(struct gpu *gpu, const struct als_generate_request *request,
                               const struct als_bytes *compiled, struct code **loaded, struct als_bytes *log);
enum als_pipe_status code_create(struct gpu *gpu, const struct als_pipe_compute_state *state,
                                 const struct als_ptx_variant *variant, struct code **created,
                                 struct als_bytes *log);
void code_destroy(struct gpu *gpu, struct code *code);
