// The back end for Mesa's devices: one kernel in, what alsike/compiler/spirv_abi.h describes out.
#pragma once

#include "alsike/compiler/request.h"
#include "alsike/compiler/spirv_abi.h"

enum als_compile_status generate_spirv_code(const struct als_generate_request *request,
                                            struct als_bytes *code, struct als_bytes *log);
