// vloadn and vstoren: one access, aligned as an element is.
#include "overloads.h"

#define UNALIGNED(width, type)                                                                               \
    typedef type##width __attribute__((aligned(sizeof(type)))) unaligned_##type##width;

#define LOAD(width, type, space)                                                                             \
    OVERLOAD type##width vload##width(size_t offset, const space type *p)                                    \
    {                                                                                                        \
        return *(const space unaligned_##type##width *)(p + width * offset);                                 \
    }

#define STORE(width, type, space)                                                                            \
    OVERLOAD void vstore##width(type##width data, size_t offset, space type *p)                              \
    {                                                                                                        \
        *(space unaligned_##type##width *)(p + width * offset) = data;                                       \
    }

// An access to a vector of three would touch a fourth element.
#define LOAD_THREE(type, space)                                                                              \
    OVERLOAD type##3 vload3(size_t offset, const space type *p)                                              \
    {                                                                                                        \
        p += 3 * offset;                                                                                     \
        return (type##3)(p[0], p[1], p[2]);                                                                  \
    }

#define STORE_THREE(type, space)                                                                             \
    OVERLOAD void vstore3(type##3 data, size_t offset, space type *p)                                        \
    {                                                                                                        \
        p += 3 * offset;                                                                                     \
        p[0] = data.s0;                                                                                      \
        p[1] = data.s1;                                                                                      \
        p[2] = data.s2;                                                                                      \
    }

#define POWERS_OF_TWO(M, ...) M(2, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)
#define LOADS(space, type) POWERS_OF_TWO(LOAD, type, space) LOAD_THREE(type, space)
#define STORES(space, type) POWERS_OF_TWO(STORE, type, space) STORE_THREE(type, space)
#define ACCESSES(type, ...)                                                                                  \
    POWERS_OF_TWO(UNALIGNED, type) EACH_SPACE(LOADS, type) EACH_WRITABLE_SPACE(STORES, type)

EACH_TYPE(ACCESSES, )
