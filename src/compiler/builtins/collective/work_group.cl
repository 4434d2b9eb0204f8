// Collectives over a work-group. Each work-item stores its value in a slot of its own, and the first one
// combines them in order, which costs one pass where one thread runs the whole group.
//
// The collectives share the slots. None can overwrite what another has yet to read, because before its first
// barrier and after its last a work-item touches only its own.

#include "collective/items.h"
#include "collective/operations.h"
#include "primitives.h"

// Whole slots are stored, so that neighbouring work-items make one vector access.
#define SLOT_ACCESS(type, bits)                                                                              \
    static OVERLOAD void put(uint item, type value)                                                          \
    {                                                                                                        \
        __als_group_scratch()[item] = as_##bits(value);                                                      \
    }                                                                                                        \
    static type get_##type(uint item)                                                                        \
    {                                                                                                        \
        return as_##type((bits)__als_group_scratch()[item]);                                                 \
    }                                                                                                        \
    OVERLOAD type work_group_broadcast(type value, size_t x, size_t y, size_t z)                             \
    {                                                                                                        \
        put(own_item(), value);                                                                              \
        __als_barrier();                                                                                     \
        value = get_##type(__builtin_elementwise_min(item_at(x, y, z), item_count() - 1));                   \
        __als_barrier();                                                                                     \
        return value;                                                                                        \
    }                                                                                                        \
    OVERLOAD type work_group_broadcast(type value, size_t x, size_t y)                                       \
    {                                                                                                        \
        return work_group_broadcast(value, x, y, 0);                                                         \
    }                                                                                                        \
    OVERLOAD type work_group_broadcast(type value, size_t x)                                                 \
    {                                                                                                        \
        return work_group_broadcast(value, x, 0, 0);                                                         \
    }

SLOT_ACCESS(half, ushort)
SLOT_ACCESS(int, uint)
SLOT_ACCESS(uint, uint)
SLOT_ACCESS(float, uint)
SLOT_ACCESS(long, ulong)
SLOT_ACCESS(ulong, ulong)
SLOT_ACCESS(double, ulong)

// Not static, so that the overloads of all types share them.
#define CORES(operation, type)                                                                               \
    OVERLOAD type __als_group_reduce_##operation(type value)                                                 \
    {                                                                                                        \
        put(own_item(), value);                                                                              \
        __als_barrier();                                                                                     \
        if (own_item() == 0) {                                                                               \
            type total = get_##type(0);                                                                      \
            for (uint item = 1; item < item_count(); item++) {                                               \
                type next = get_##type(item);                                                                \
                total = COMBINE_##operation(total, next);                                                    \
            }                                                                                                \
            put(0, total);                                                                                   \
        }                                                                                                    \
        __als_barrier();                                                                                     \
        value = get_##type(0);                                                                               \
        __als_barrier();                                                                                     \
        return value;                                                                                        \
    }                                                                                                        \
    OVERLOAD type __als_group_scan_##operation(type value, type identity, bool is_inclusive)                 \
    {                                                                                                        \
        put(own_item(), value);                                                                              \
        __als_barrier();                                                                                     \
        if (own_item() == 0) {                                                                               \
            type total = get_##type(0);                                                                      \
            put(0, is_inclusive ? total : identity);                                                         \
            for (uint item = 1; item < item_count(); item++) {                                               \
                type before = total;                                                                         \
                type next = get_##type(item);                                                                \
                total = COMBINE_##operation(total, next);                                                    \
                put(item, is_inclusive ? total : before);                                                    \
            }                                                                                                \
        }                                                                                                    \
        __als_barrier();                                                                                     \
        return get_##type(own_item());                                                                       \
    }

EACH_BASIC_CORE(CORES)

#define COLLECTIVES(operation, type, wide, identity)                                                         \
    OVERLOAD type work_group_reduce_##operation(type value)                                                  \
    {                                                                                                        \
        return (type)__als_group_reduce_##operation((wide)value);                                            \
    }                                                                                                        \
    OVERLOAD type work_group_scan_inclusive_##operation(type value)                                          \
    {                                                                                                        \
        return (type)__als_group_scan_##operation((wide)value, (wide)(identity), true);                      \
    }                                                                                                        \
    OVERLOAD type work_group_scan_exclusive_##operation(type value)                                          \
    {                                                                                                        \
        return (type)__als_group_scan_##operation((wide)value, (wide)(identity), false);                     \
    }

EACH_BASIC_OPERATION(COLLECTIVES)

OVERLOAD int work_group_all(int predicate)
{
    return work_group_reduce_min(predicate != 0);
}

OVERLOAD int work_group_any(int predicate)
{
    return work_group_reduce_max(predicate != 0);
}
