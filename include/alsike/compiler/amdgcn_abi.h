// The request for a kernel's code on one of AMD's GPUs. No driver runs it: those GPUs are reached through
// Mesa.
#pragma once

#define ALS_AMDGCN_FAMILY "amdgcn"

// The `variant` of an als_generate_request. The result is assembly text.
struct als_amdgcn_variant {
    char processor[32]; // as "gfx1100", then zeros
};
