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
