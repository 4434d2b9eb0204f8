// The back end for NVIDIA's GPUs: one version of one kernel, as PTX. See alsike/compiler/ptx_abi.h.
#pragma once

#include "alsike/compiler/request.h"

enum als_compile_status generate_ptx_code(const struct als_generate_request *request, struct als_bytes *code,
                                          struct als_bytes *log);
