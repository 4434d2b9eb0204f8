// Directed rounding, by correcting the nearest value, and conversions for targets without half precision.
#pragma once

#include "overloads.h"

// What to add to the bits of the nearest value, given whether it lies above or below the exact one.
static inline int step_rtp(bool negative, bool above, bool below)
{
    return below ? (negative ? -1 : 1) : 0;
}

static inline int step_rtn(bool negative, bool above, bool below)
{
    return above ? (negative ? 1 : -1) : 0;
}

static inline int step_rtz(bool negative, bool above, bool below)
{
    return -(int)(negative ? below : above);
}

// Rounds to odd: a second rounding, to half, then gives what one rounding would have, in every mode.
static inline float narrow_to_odd(double x)
{
    float nearest = (float)x;
    bool above = nearest > x, below = nearest < x;
    return as_float((as_uint(nearest) + step_rtz(x < 0, above, below)) | (above | below));
}

static inline float float_from_half_bits(ushort bits)
{
    if (__als_has_half_conversion())
        return as_half(bits);
    uint magnitude = bits & 0x7fff;
    uint normal = (magnitude << 13) + (magnitude >= 0x7c00 ? 224 << 23 : 112 << 23);
    uint subnormal = as_uint((int)magnitude * 0x1p-24f);
    return as_float((magnitude < 0x400 ? subnormal : normal) | (uint)(bits & 0x8000) << 16);
}

static inline ushort half_bits_rte(float x)
{
    if (__als_has_half_conversion())
        return as_ushort((half)x);
    int magnitude = as_int(x) & INT_MAX;
    // The last place of 0.5f is that of a subnormal half, so the addition does the rounding.
    int subnormal = as_int(as_float(magnitude) + 0.5f) - as_int(0.5f);
    int normal = (magnitude - (112 << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    int special = magnitude > as_int(INFINITY) ? 0x7e00 : 0x7c00;
    int bits = magnitude < as_int(0x1p-14f) ? subnormal : magnitude < as_int(0x1p16f) ? normal : special;
    return bits | (as_uint(x) >> 16 & 0x8000);
}

#define DIRECTED_HALF_BITS(mode)                                                                             \
    static inline ushort half_bits##mode(float x)                                                            \
    {                                                                                                        \
        ushort bits = half_bits_rte(x);                                                                      \
        float nearest = float_from_half_bits(bits);                                                          \
        return bits + step##mode(x<0, nearest> x, nearest < x);                                              \
    }

DIRECTED_HALF_BITS(_rtz)
DIRECTED_HALF_BITS(_rtp)
DIRECTED_HALF_BITS(_rtn)
