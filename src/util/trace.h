// What ALSIKE_TRACE asks for: a timeline in a file, or a summary at exit.
#pragma once

#include "util/bytes.h"

#include <stdint.h>

// Its strings may hold any bytes. Spans of one track must not overlap, except that one may contain another.
struct als_trace_span {
    const char *kind; // "kernel", "transfer", "build" and so on
    const char *name;
    const char *device; // or NULL
    const char *detail; // or NULL
    uint32_t track;     // 0 for the calling thread's
    uint64_t start, end;
};

bool als_is_tracing(void);
// Returns a new track, for work that belongs to no thread.
uint32_t als_trace_add_track(const char *name);
// Does nothing unless tracing.
void als_trace(const struct als_trace_span *span);
