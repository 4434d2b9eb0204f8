// The ALSIKE_NVIDIA_ settings; see docs/settings.md.
#pragma once

#include "alsike/compiler/ptx_abi.h"

enum specialising {
    SPECIALISE_NEVER,
    SPECIALISE_GRADUALLY,
    SPECIALISE_AT_ONCE,
};

struct gpu_settings {
    enum specialising specialising;
    enum als_ptx_merging merging;
    uint32_t items[2];
};

const struct gpu_settings *gpu_settings(void);
