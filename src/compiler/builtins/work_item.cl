// The work-item functions. Once inlined with a literal dimension, each is one primitive.

#include "overloads.h"
#include "primitives.h"

#define BY_DIMENSION(name, primitive, otherwise)                                                             \
    OVERLOAD size_t name(uint dimension)                                                                     \
    {                                                                                                        \
        size_t x = primitive(0);                                                                             \
        size_t y = primitive(1);                                                                             \
        size_t z = primitive(2);                                                                             \
        return dimension == 0 ? x : dimension == 1 ? y : dimension == 2 ? z : otherwise;                     \
    }

BY_DIMENSION(get_global_id, __als_global_id, 0)
BY_DIMENSION(get_global_size, __als_global_size, 1)
BY_DIMENSION(get_global_offset, __als_global_offset, 0)
BY_DIMENSION(get_group_id, __als_group_id, 0)
BY_DIMENSION(get_num_groups, __als_group_count, 1)
BY_DIMENSION(get_local_id, __als_local_id, 0)
BY_DIMENSION(get_local_size, __als_local_size, 1)
BY_DIMENSION(get_enqueued_local_size, __als_enqueued_local_size, 1)

OVERLOAD uint get_work_dim(void)
{
    return __als_work_dim();
}

OVERLOAD size_t get_global_linear_id(void)
{
    size_t x = __als_global_id(0) - __als_global_offset(0);
    size_t y = __als_global_id(1) - __als_global_offset(1);
    size_t z = __als_global_id(2) - __als_global_offset(2);
    return (z * __als_global_size(1) + y) * __als_global_size(0) + x;
}

OVERLOAD size_t get_local_linear_id(void)
{
    size_t row = (size_t)__als_local_id(2) * __als_local_size(1) + __als_local_id(1);
    return row * __als_local_size(0) + __als_local_id(0);
}
