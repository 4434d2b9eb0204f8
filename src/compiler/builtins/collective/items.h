// The work-items of a group, numbered with dimension 0 fastest.
#pragma once

#include "primitives.h"

static inline uint item_count(void)
{
    return __als_local_size(0) * __als_local_size(1) * __als_local_size(2);
}

static inline uint item_at(uint x, uint y, uint z)
{
    return (z * __als_local_size(1) + y) * __als_local_size(0) + x;
}

static inline uint own_item(void)
{
    return item_at(__als_local_id(0), __als_local_id(1), __als_local_id(2));
}
