// The CPU device's settings, as they were when first asked for.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum tuning {
    TUNING_OFF,
    TUNING_HOT,  // candidates are timed for kernels that run long enough
    TUNING_EACH, // every launch runs a new one
};

struct cpu_settings {
    uint32_t allowed_features; // als_cpu_feature bits
    uint32_t width;            // this and the next two are 0 if not set
    uint32_t rows;
    uint32_t threads;
    uint32_t checks; // als_cpu_check bits
    uint32_t timeout_milliseconds;
    bool specialise;
    enum tuning tuning;
};

const struct cpu_settings *cpu_settings(void);
