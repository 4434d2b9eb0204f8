// The functions that work across the components of a vector.
#include "overloads.h"

#define PICK(component, width) x[mask.component & (width - 1)]
#define PICK_OF_TWO(component, width)                                                                        \
    mask.component & width ? y[mask.component & (width - 1)] : x[mask.component & (width - 1)]

#define SHUFFLES(to, from, type, index)                                                                      \
    OVERLOAD type##to shuffle(type##from x, index##to mask)                                                  \
    {                                                                                                        \
        return (type##to)(COMPONENTS(to, PICK, from));                                                       \
    }                                                                                                        \
    OVERLOAD type##to shuffle2(type##from x, type##from y, index##to mask)                                   \
    {                                                                                                        \
        return (type##to)(COMPONENTS(to, PICK_OF_TWO, from));                                                \
    }

#define SHUFFLES_FROM(...)                                                                                   \
    SHUFFLES(2, __VA_ARGS__) SHUFFLES(4, __VA_ARGS__) SHUFFLES(8, __VA_ARGS__) SHUFFLES(16, __VA_ARGS__)
#define SHUFFLES_OF(...)                                                                                     \
    SHUFFLES_FROM(2, __VA_ARGS__) SHUFFLES_FROM(4, __VA_ARGS__)                                              \
    SHUFFLES_FROM(8, __VA_ARGS__) SHUFFLES_FROM(16, __VA_ARGS__)

SHUFFLES_OF(char, uchar)
SHUFFLES_OF(uchar, uchar)
SHUFFLES_OF(short, ushort)
SHUFFLES_OF(ushort, ushort)
SHUFFLES_OF(half, ushort)
SHUFFLES_OF(int, uint)
SHUFFLES_OF(uint, uint)
SHUFFLES_OF(float, uint)
SHUFFLES_OF(long, ulong)
SHUFFLES_OF(ulong, ulong)
SHUFFLES_OF(double, ulong)

// Component by component rather than as reductions, so that splitting short vectors leaves no vector behind.
#define FOLD(component, operator) (folded operator x.component)

#define ANY_AND_ALL(width, type)                                                                             \
    OVERLOAD int any(type##width x)                                                                          \
    {                                                                                                        \
        type folded = 0;                                                                                     \
        COMPONENTS(width, FOLD, |=);                                                                         \
        return folded < 0;                                                                                   \
    }                                                                                                        \
    OVERLOAD int all(type##width x)                                                                          \
    {                                                                                                        \
        type folded = -1;                                                                                    \
        COMPONENTS(width, FOLD, &=);                                                                         \
        return folded < 0;                                                                                   \
    }

EACH_VECTOR_WIDTH(ANY_AND_ALL, char)
EACH_VECTOR_WIDTH(ANY_AND_ALL, short)
EACH_VECTOR_WIDTH(ANY_AND_ALL, int)
EACH_VECTOR_WIDTH(ANY_AND_ALL, long)
