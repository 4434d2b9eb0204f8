// Seeded choices, the same on every machine. C leaves the order of a call's arguments open, so no call may
// have two that draw.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct chance {
    uint64_t state;
};

// The output function of SplitMix64.
static inline uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static inline uint64_t random_bits(struct chance *chance)
{
    return scramble(chance->state += 0x9e3779b97f4a7c15);
}

static inline unsigned below(struct chance *chance, unsigned limit)
{
    return limit ? (unsigned)(random_bits(chance) % limit) : 0;
}

static inline unsigned between(struct chance *chance, unsigned least, unsigned most)
{
    return least + below(chance, most - least + 1);
}

static inline bool percent(struct chance *chance, unsigned likelihood)
{
    return below(chance, 100) < likelihood;
}

#define ONE_OF(chance, ...)                                                                                  \
    ((const int[]){__VA_ARGS__}[below(chance, sizeof((const int[]){__VA_ARGS__}) / sizeof(int))])
