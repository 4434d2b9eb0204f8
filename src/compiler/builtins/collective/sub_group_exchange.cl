// Broadcasts, shuffles and rotations: each reads a value from one other lane.

#include "collective/lanes.h"

#define LANE __als_sub_group_lane()

#define EXCHANGE(type, name, source, ...)                                                                    \
    OVERLOAD type sub_group_##name(type value __VA_OPT__(, ) __VA_ARGS__)                                    \
    {                                                                                                        \
        return from_lane(value, source);                                                                     \
    }

#define BROADCAST_COMPONENT(component, value, index) sub_group_broadcast(value.component, index)
#define VECTOR_BROADCASTS(width, type)                                                                       \
    OVERLOAD type##width sub_group_broadcast(type##width value, uint index)                                  \
    {                                                                                                        \
        return (type##width)(COMPONENTS(width, BROADCAST_COMPONENT, value, index));                          \
    }                                                                                                        \
    OVERLOAD type##width sub_group_non_uniform_broadcast(type##width value, uint index)                      \
    {                                                                                                        \
        return sub_group_broadcast(value, index);                                                            \
    }

// Cluster sizes, like sub-group sizes, are powers of two.
#define EXCHANGES(type, ...)                                                                                 \
    EXCHANGE(type, broadcast, index, uint index)                                                             \
    EXCHANGE(type, non_uniform_broadcast, index, uint index)                                                 \
    EXCHANGE(type, broadcast_first, __builtin_ctz(active_lanes()))                                           \
    EXCHANGE(type, shuffle, index, uint index)                                                               \
    EXCHANGE(type, shuffle_xor, LANE ^ mask, uint mask)                                                      \
    EXCHANGE(type, shuffle_up, LANE - delta, uint delta)                                                     \
    EXCHANGE(type, shuffle_down, LANE + delta, uint delta)                                                   \
    EXCHANGE(type, rotate, (LANE + delta) & (__als_sub_group_size() - 1), int delta)                         \
    EXCHANGE(type, clustered_rotate, (LANE & -cluster) | ((LANE + delta) & (cluster - 1)), int delta,        \
             uint cluster)                                                                                   \
    EACH_VECTOR_WIDTH(VECTOR_BROADCASTS, type)

EACH_TYPE(EXCHANGES)
