// The system's clocks, in nanoseconds.
#pragma once

#include <stdint.h>
#include <time.h>

static inline uint64_t als_read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return ((uint64_t)now.tv_sec * 1000000000) + (uint64_t)now.tv_nsec;
}

static inline uint64_t als_nanoseconds(void)
{
    return als_read_clock(CLOCK_MONOTONIC);
}

// For a time limit, which must not run while the process is suspended, as by a shell or a batch scheduler.
// The caller looks several times a second, so a longer gap since *looked was such a time. Returns its length,
// or 0.
static inline uint64_t als_suspended_since(uint64_t *looked)
{
    uint64_t gap = als_nanoseconds() - *looked;
    *looked += gap;
    return gap > 1000000000 ? gap : 0;
}
