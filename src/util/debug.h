// The messages that ALSIKE_DEBUG asks for: a comma-separated list of topics, or "all".
#pragma once

#include <stdbool.h>

enum als_debug_topic {
    ALS_DEBUG_API,      // why a call or a command failed
    ALS_DEBUG_DEVICES,  // which devices were found or left out
    ALS_DEBUG_COMPILER, // the compiler process and its jobs
    ALS_DEBUG_CACHE,    // hits, misses and evictions
    ALS_DEBUG_KERNELS,  // which version of a kernel runs
    ALS_DEBUG_TOPIC_COUNT,
};

bool als_debug_enabled(enum als_debug_topic topic);
// Writes one line to standard error if the topic is enabled.
__attribute__((format(printf, 2, 3))) void als_debug(enum als_debug_topic topic, const char *format, ...);
