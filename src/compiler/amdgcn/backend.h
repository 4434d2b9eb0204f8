// The back end behind `alsike-cc --emit=amdgcn`: one kernel in, assembly for AMD's HSA ABI out.
#pragma once

#include "alsike/compiler/amdgcn_abi.h"
#include "alsike/compiler/request.h"

// The request's variant is an als_amdgcn_variant.
enum als_compile_status generate_amdgcn_code(const struct als_generate_request *request,
                                             struct als_bytes *code, struct als_bytes *log);
