// Where a work-item stands in its sub-group, the sub-group's barrier, votes and ballots.

#include "collective/items.h"
#include "collective/lanes.h"

static uint count_sub_groups(uint items)
{
    return (items + __als_sub_group_size() - 1) / __als_sub_group_size();
}

// Subtracting the lane lets the vectorizer see that all lanes get the same.
static uint first_item(void)
{
    return own_item() - __als_sub_group_lane();
}

OVERLOAD uint get_max_sub_group_size(void)
{
    return __als_sub_group_size();
}

OVERLOAD uint get_sub_group_size(void)
{
    return __builtin_elementwise_min(item_count() - first_item(), __als_sub_group_size());
}

OVERLOAD uint get_num_sub_groups(void)
{
    return count_sub_groups(item_count());
}

OVERLOAD uint get_enqueued_num_sub_groups(void)
{
    return count_sub_groups(__als_enqueued_local_size(0) * __als_enqueued_local_size(1) *
                            __als_enqueued_local_size(2));
}

OVERLOAD uint get_sub_group_id(void)
{
    return first_item() / __als_sub_group_size();
}

OVERLOAD uint get_sub_group_local_id(void)
{
    return __als_sub_group_lane();
}

OVERLOAD void sub_group_barrier(cl_mem_fence_flags flags)
{
    __als_sub_group_barrier();
}

OVERLOAD void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope)
{
    atomic_work_item_fence(flags, memory_order_release, scope);
    __als_sub_group_barrier();
    atomic_work_item_fence(flags, memory_order_acquire, scope);
}

#define VOTES(prefix)                                                                                        \
    OVERLOAD int prefix##all(int predicate)                                                                  \
    {                                                                                                        \
        return __als_sub_group_ballot(!predicate) == 0;                                                      \
    }                                                                                                        \
    OVERLOAD int prefix##any(int predicate)                                                                  \
    {                                                                                                        \
        return __als_sub_group_ballot(predicate) != 0;                                                       \
    }

VOTES(sub_group_)
VOTES(sub_group_non_uniform_)

OVERLOAD int sub_group_elect(void)
{
    return __als_sub_group_lane() == __builtin_ctz(active_lanes());
}

#define ALL_EQUAL(type, ...)                                                                                 \
    OVERLOAD int sub_group_non_uniform_all_equal(type value)                                                 \
    {                                                                                                        \
        return __als_sub_group_ballot(value != from_lane(value, __builtin_ctz(active_lanes()))) == 0;        \
    }

EACH_TYPE(ALL_EQUAL)

OVERLOAD uint4 sub_group_ballot(int predicate)
{
    return (uint4)(__als_sub_group_ballot(predicate), 0, 0, 0);
}

OVERLOAD int sub_group_inverse_ballot(uint4 value)
{
    return (value.x & own_lane()) != 0;
}

OVERLOAD int sub_group_ballot_bit_extract(uint4 value, uint index)
{
    return value.x >> index & 1;
}

OVERLOAD uint sub_group_ballot_bit_count(uint4 value)
{
    return __builtin_popcount(value.x & all_lanes());
}

OVERLOAD uint sub_group_ballot_inclusive_scan(uint4 value)
{
    return __builtin_popcount(value.x & (earlier_lanes() | own_lane()));
}

OVERLOAD uint sub_group_ballot_exclusive_scan(uint4 value)
{
    return __builtin_popcount(value.x & earlier_lanes());
}

OVERLOAD uint sub_group_ballot_find_lsb(uint4 value)
{
    return __builtin_ctzg(value.x & all_lanes(), -1);
}

OVERLOAD uint sub_group_ballot_find_msb(uint4 value)
{
    return MAX_LANES - 1 - __builtin_clzg(value.x & all_lanes(), MAX_LANES);
}

#define MASK(relation, lanes)                                                                                \
    OVERLOAD uint4 get_sub_group_##relation##_mask(void)                                                     \
    {                                                                                                        \
        return (uint4)(lanes, 0, 0, 0);                                                                      \
    }

MASK(eq, own_lane())
MASK(lt, earlier_lanes())
MASK(le, earlier_lanes() | own_lane())
MASK(ge, all_lanes() & ~earlier_lanes())
MASK(gt, all_lanes() & ~(earlier_lanes() | own_lane()))
