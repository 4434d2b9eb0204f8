// Copies between global and local memory. Every work-item of the group makes the call, so each does its part
// at once, and waiting for the event is a barrier.

#include "overloads.h"
#include "primitives.h"

// The loop is the same for all work-items, and neighbours copy neighbouring elements.
#define FOR_OWN_ELEMENTS(index, count, statement)                                                            \
    size_t group_size = (size_t)__als_local_size(0) * __als_local_size(1) * __als_local_size(2);             \
    for (size_t start = 0; start < (count); start += group_size) {                                           \
        size_t index = start + get_local_linear_id();                                                        \
        if (index < (count))                                                                                 \
            statement;                                                                                       \
    }

#define GATHERED to[i] = from[i * stride]
#define SCATTERED to[i * stride] = from[i]

// A vector of three components is copied as one of four, as the specification says.
#define COPIES(width, type, to_space, from_space, strided)                                                   \
    OVERLOAD event_t async_work_group_copy(to_space type##width *to, const from_space type##width *from,     \
                                           size_t count, event_t event)                                      \
    {                                                                                                        \
        FOR_OWN_ELEMENTS(i, count * vec_step(type##width),                                                   \
                         ((to_space type *)to)[i] = ((const from_space type *)from)[i])                      \
        return event;                                                                                        \
    }                                                                                                        \
    OVERLOAD event_t async_work_group_strided_copy(to_space type##width *destination,                        \
                                                   const from_space type##width *source, size_t count,       \
                                                   size_t stride, event_t event)                             \
    {                                                                                                        \
        typedef type element __attribute__((vector_size(sizeof(type##width))));                              \
        to_space element *to = (to_space element *)destination;                                              \
        const from_space element *from = (const from_space element *)source;                                 \
        FOR_OWN_ELEMENTS(i, count, strided)                                                                  \
        return event;                                                                                        \
    }

// prefetch is only a hint, and processors fetch ahead by themselves.
#define FUNCTIONS(width, type)                                                                               \
    COPIES(width, type, local, global, GATHERED)                                                             \
    COPIES(width, type, global, local, SCATTERED)                                                            \
    OVERLOAD void prefetch(const global type##width *address, size_t count)                                  \
    {                                                                                                        \
    }

#define ALL_WIDTHS(type, unused) EACH_WIDTH(FUNCTIONS, type)
EACH_TYPE(ALL_WIDTHS, )

OVERLOAD void wait_group_events(int count, private event_t *events)
{
    __als_barrier();
}

OVERLOAD void wait_group_events(int count, generic event_t *events)
{
    __als_barrier();
}
