// The atomic functions of OpenCL C 2.0, and those of cl_ext_float_atomics.
//
// Every operation has the widest scope. An order is made stronger where that costs little: an operation is
// relaxed or sequentially consistent, and only a store can also be a release.

#include "overloads.h"

#define ORDERED(order, builtin, ...)                                                                         \
    ((order) == memory_order_relaxed ? builtin(__VA_ARGS__, __ATOMIC_RELAXED)                                \
                                     : builtin(__VA_ARGS__, __ATOMIC_SEQ_CST))

#define UNPACK(...) __VA_ARGS__

// The forms of a function with no order, with an order, and with an order and a scope.
#define THREE_FORMS(result, name, parameters, ...)                                                           \
    OVERLOAD result name(UNPACK parameters)                                                                  \
    {                                                                                                        \
        const memory_order order = memory_order_seq_cst;                                                     \
        __VA_ARGS__;                                                                                         \
    }                                                                                                        \
    OVERLOAD result name##_explicit(UNPACK parameters, memory_order order)                                   \
    {                                                                                                        \
        __VA_ARGS__;                                                                                         \
    }                                                                                                        \
    OVERLOAD result name##_explicit(UNPACK parameters, memory_order order, memory_scope scope)               \
    {                                                                                                        \
        __VA_ARGS__;                                                                                         \
    }

#define STORE(object, value)                                                                                 \
    if (order == memory_order_relaxed)                                                                       \
        __atomic_store_n(object, value, __ATOMIC_RELAXED);                                                   \
    else if (order == memory_order_release)                                                                  \
        __atomic_store_n(object, value, __ATOMIC_RELEASE);                                                   \
    else                                                                                                     \
        __atomic_store_n(object, value, __ATOMIC_SEQ_CST)

// `bits` is the unsigned integer of the type's size.
#define ACCESS(space, type, bits)                                                                            \
    OVERLOAD void atomic_init(volatile space atomic_##type *object, type value)                              \
    {                                                                                                        \
        *(space type *)object = value;                                                                       \
    }                                                                                                        \
    THREE_FORMS(type, atomic_load, (volatile space atomic_##type * object),                                  \
                return as_##type((bits)ORDERED(order, __atomic_load_n, (space bits *)object)))               \
    THREE_FORMS(void, atomic_store, (volatile space atomic_##type * object, type value),                     \
                STORE((space bits *)object, as_##bits(value)))                                               \
    THREE_FORMS(                                                                                             \
        type, atomic_exchange, (volatile space atomic_##type * object, type value),                          \
        return as_##type((bits)ORDERED(order, __atomic_exchange_n, (space bits *)object, as_##bits(value))))

// The weak forms never fail spuriously either.
#define COMPARE_BODY(space, type, bits, relaxed)                                                             \
    {                                                                                                        \
        bits found = as_##bits(*expected);                                                                   \
        bool same = relaxed ? __atomic_compare_exchange_n((space bits *)object, &found, as_##bits(desired),  \
                                                          false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)         \
                            : __atomic_compare_exchange_n((space bits *)object, &found, as_##bits(desired),  \
                                                          false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);        \
        if (!same)                                                                                           \
            *expected = as_##type(found);                                                                    \
        return same;                                                                                         \
    }

#define BOTH_RELAXED (success == memory_order_relaxed && failure == memory_order_relaxed)

// clang-format off
#define COMPARE_FORMS(name, space, other_space, type, bits)                                                  \
    OVERLOAD bool name(volatile space atomic_##type *object, other_space type *expected, type desired)       \
        COMPARE_BODY(space, type, bits, false)                                                               \
    OVERLOAD bool name##_explicit(volatile space atomic_##type *object, other_space type *expected,          \
                                  type desired, memory_order success, memory_order failure)                  \
        COMPARE_BODY(space, type, bits, BOTH_RELAXED)                                                        \
    OVERLOAD bool name##_explicit(volatile space atomic_##type *object, other_space type *expected,          \
                                  type desired, memory_order success, memory_order failure,                  \
                                  memory_scope scope)                                                        \
        COMPARE_BODY(space, type, bits, BOTH_RELAXED)
// clang-format on

#define COMPARE(space, other_space)                                                                          \
    COMPARE_TYPE(space, other_space, int, uint)                                                              \
    COMPARE_TYPE(space, other_space, uint, uint)                                                             \
    COMPARE_TYPE(space, other_space, long, ulong)                                                            \
    COMPARE_TYPE(space, other_space, ulong, ulong)                                                           \
    COMPARE_TYPE(space, other_space, float, uint)                                                            \
    COMPARE_TYPE(space, other_space, double, ulong)
#define COMPARE_TYPE(...)                                                                                    \
    COMPARE_FORMS(atomic_compare_exchange_strong, __VA_ARGS__)                                               \
    COMPARE_FORMS(atomic_compare_exchange_weak, __VA_ARGS__)

#define FETCH(operation, space, type, operand_type)                                                          \
    THREE_FORMS(type, atomic_fetch_##operation,                                                              \
                (volatile space atomic_##type * object, operand_type operand),                               \
                return ORDERED(order, __atomic_fetch_##operation, (space type *)object, (type)operand))

#define NUMBER(space, type, bits)                                                                            \
    ACCESS(space, type, bits)                                                                                \
    FETCH(add, space, type, type)                                                                            \
    FETCH(sub, space, type, type)                                                                            \
    FETCH(min, space, type, type)                                                                            \
    FETCH(max, space, type, type)

#define INTEGER(space, type, bits)                                                                           \
    NUMBER(space, type, bits)                                                                                \
    FETCH(and, space, type, type)                                                                            \
    FETCH(or, space, type, type)                                                                             \
    FETCH(xor, space, type, type)

// Clang's own declarations of atomic_store give the new value of a half the atomic type.
#define MISDECLARED_STORE(space)                                                                             \
    THREE_FORMS(void, atomic_store, (volatile space atomic_half * object, atomic_half value),                \
                STORE((space ushort *)object, *(private ushort *)&value))

#define IN_SPACE(space)                                                                                      \
    INTEGER(space, int, uint)                                                                                \
    INTEGER(space, uint, uint)                                                                               \
    INTEGER(space, long, ulong)                                                                              \
    INTEGER(space, ulong, ulong)                                                                             \
    NUMBER(space, half, ushort)                                                                              \
    MISDECLARED_STORE(space)                                                                                 \
    NUMBER(space, float, uint)                                                                               \
    NUMBER(space, double, ulong)                                                                             \
    FETCH(add, space, uintptr_t, ptrdiff_t)                                                                  \
    FETCH(sub, space, uintptr_t, ptrdiff_t)                                                                  \
    THREE_FORMS(bool, atomic_flag_test_and_set, (volatile space atomic_flag * object),                       \
                return ORDERED(order, __atomic_exchange_n, (space uint *)object, 1))                         \
    THREE_FORMS(void, atomic_flag_clear, (volatile space atomic_flag * object),                              \
                STORE((space uint *)object, 0))

IN_SPACE(global)
IN_SPACE(local)
IN_SPACE(generic)

COMPARE(global, global)
COMPARE(global, local)
COMPARE(global, private)
COMPARE(local, global)
COMPARE(local, local)
COMPARE(local, private)
COMPARE(generic, generic)
