// The atomic functions of OpenCL C 1.x, which order no other access. C++ for OpenCL has them for generic
// pointers too.

#include "overloads.h"

// The casts drop `volatile`, which would only stop the optimiser: these accesses are atomic anyway.
#define WITH_OPERAND(name, builtin, space, type)                                                             \
    OVERLOAD type name(volatile space type *object, type operand)                                            \
    {                                                                                                        \
        return builtin((space type *)object, operand, __ATOMIC_RELAXED);                                     \
    }

#define BY_ONE(name, builtin, space, type)                                                                   \
    OVERLOAD type name(volatile space type *object)                                                          \
    {                                                                                                        \
        return builtin((space type *)object, 1, __ATOMIC_RELAXED);                                           \
    }

#define FAMILY(prefix, space, type)                                                                          \
    WITH_OPERAND(prefix##_add, __atomic_fetch_add, space, type)                                              \
    WITH_OPERAND(prefix##_sub, __atomic_fetch_sub, space, type)                                              \
    WITH_OPERAND(prefix##_min, __atomic_fetch_min, space, type)                                              \
    WITH_OPERAND(prefix##_max, __atomic_fetch_max, space, type)                                              \
    WITH_OPERAND(prefix##_and, __atomic_fetch_and, space, type)                                              \
    WITH_OPERAND(prefix##_or, __atomic_fetch_or, space, type)                                                \
    WITH_OPERAND(prefix##_xor, __atomic_fetch_xor, space, type)                                              \
    WITH_OPERAND(prefix##_xchg, __atomic_exchange_n, space, type)                                            \
    BY_ONE(prefix##_inc, __atomic_fetch_add, space, type)                                                    \
    BY_ONE(prefix##_dec, __atomic_fetch_sub, space, type)                                                    \
    OVERLOAD type prefix##_cmpxchg(volatile space type *object, type expected, type desired)                 \
    {                                                                                                        \
        __atomic_compare_exchange_n((space type *)object, &expected, desired, false, __ATOMIC_RELAXED,       \
                                    __ATOMIC_RELAXED);                                                       \
        return expected;                                                                                     \
    }

#define IN_SPACE(space)                                                                                      \
    FAMILY(atomic, space, int)                                                                               \
    FAMILY(atomic, space, uint)                                                                              \
    FAMILY(atom, space, int)                                                                                 \
    FAMILY(atom, space, uint)                                                                                \
    FAMILY(atom, space, long)                                                                                \
    FAMILY(atom, space, ulong)                                                                               \
    OVERLOAD float atomic_xchg(volatile space float *object, float operand)                                  \
    {                                                                                                        \
        return as_float(__atomic_exchange_n((space uint *)object, as_uint(operand), __ATOMIC_RELAXED));      \
    }

IN_SPACE(global)
IN_SPACE(local)
IN_SPACE(generic)
