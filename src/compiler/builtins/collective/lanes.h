// Sets of lanes as bits, and values of any type from another lane. A sub-group has at most 32 lanes.
#pragma once

#include "overloads.h"
#include "primitives.h"

#define MAX_LANES 32

static inline uint first_lanes(uint count)
{
    return ~0u >> (MAX_LANES - count);
}

static inline uint all_lanes(void)
{
    return first_lanes(__als_sub_group_size());
}

static inline uint own_lane(void)
{
    return 1u << __als_sub_group_lane();
}

static inline uint earlier_lanes(void)
{
    return own_lane() - 1;
}

static inline uint active_lanes(void)
{
    return __als_sub_group_ballot(1);
}

#define FROM_LANE_NARROW(type, bits)                                                                         \
    static inline OVERLOAD type from_lane(type value, uint lane)                                             \
    {                                                                                                        \
        return as_##type((bits)__als_sub_group_shuffle(as_##bits(value), lane));                             \
    }

#define FROM_LANE_WIDE(type)                                                                                 \
    static inline OVERLOAD type from_lane(type value, uint lane)                                             \
    {                                                                                                        \
        ulong low = __als_sub_group_shuffle((uint)as_ulong(value), lane);                                    \
        ulong high = __als_sub_group_shuffle((uint)(as_ulong(value) >> 32), lane);                           \
        return as_##type(high << 32 | low);                                                                  \
    }

FROM_LANE_NARROW(char, uchar)
FROM_LANE_NARROW(uchar, uchar)
FROM_LANE_NARROW(short, ushort)
FROM_LANE_NARROW(ushort, ushort)
FROM_LANE_NARROW(half, ushort)
FROM_LANE_NARROW(int, uint)
FROM_LANE_NARROW(uint, uint)
FROM_LANE_NARROW(float, uint)
FROM_LANE_WIDE(long)
FROM_LANE_WIDE(ulong)
FROM_LANE_WIDE(double)
