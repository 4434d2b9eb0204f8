// Sums on sizes.
#pragma once

#include <stdint.h>

static inline uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

// `lowest` wins if it is above `highest`.
static inline uint64_t clamp(uint64_t value, uint64_t lowest, uint64_t highest)
{
    return larger(smaller(value, highest), lowest);
}

static inline uint64_t divide_up(uint64_t value, uint64_t divisor)
{
    return (value / divisor) + (value % divisor != 0);
}

static inline uint64_t round_up(uint64_t value, uint64_t multiple)
{
    return divide_up(value, multiple) * multiple;
}
