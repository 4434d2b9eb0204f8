// No square of a half overflows or underflows in float.
#include "overloads.h"

#define WIDEN(width, x) CAST(width, float, x)

#define FUNCTIONS(width)                                                                                     \
    OVERLOAD half dot(half##width x, half##width y)                                                          \
    {                                                                                                        \
        return dot(WIDEN(width, x), WIDEN(width, y));                                                        \
    }                                                                                                        \
    OVERLOAD half length(half##width x)                                                                      \
    {                                                                                                        \
        return fast_length(WIDEN(width, x));                                                                 \
    }                                                                                                        \
    OVERLOAD half distance(half##width x, half##width y)                                                     \
    {                                                                                                        \
        return fast_length(WIDEN(width, x) - WIDEN(width, y));                                               \
    }                                                                                                        \
    OVERLOAD half##width normalize(half##width x)                                                            \
    {                                                                                                        \
        return CAST(width, half, normalize(WIDEN(width, x)));                                                \
    }

#define CROSS(width)                                                                                         \
    OVERLOAD half##width cross(half##width x, half##width y)                                                 \
    {                                                                                                        \
        return CAST(width, half, cross(WIDEN(width, x), WIDEN(width, y)));                                   \
    }

FUNCTIONS()
FUNCTIONS(2)
FUNCTIONS(3)
FUNCTIONS(4)
CROSS(3)
CROSS(4)
