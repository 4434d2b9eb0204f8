#include "convert/limits.h"
#include "overloads.h"

// Clamps first, in the form that is one minimum and one maximum instruction. Where the highest integer has
// more bits than the floating type, the clamp stops short of it and a select makes up the rest.
#define SATURATING(to, from, epsilon)                                                                        \
    OVERLOAD to convert_##to##_sat(from x)                                                                   \
    {                                                                                                        \
        const bool exact = BEYOND(to, from) * epsilon < 1;                                                   \
        const from low = LOWEST(to);                                                                         \
        const from high = exact ? (from)HIGHEST(to) : BEYOND(to, from) * (1 - epsilon / 2);                  \
        from clamped = IS_SIGNED(to) && x != x ? 0 : x;                                                      \
        clamped = clamped > low ? clamped : low;                                                             \
        clamped = clamped < high ? clamped : high;                                                           \
        to result = (to)clamped;                                                                             \
        return !exact && x > high ? (to)HIGHEST(to) : result;                                                \
    }                                                                                                        \
    EACH_VECTOR_WIDTH(SATURATING_VECTOR, to, from)

#define SATURATING_VECTOR(width, to, from)                                                                   \
    OVERLOAD to##width convert_##to##width##_sat(from##width x)                                              \
    {                                                                                                        \
        return (to##width)(COMPONENTS(width, CALL_1, convert_##to##_sat, x));                                \
    }

#define SATURATING_HALF(width, to)                                                                           \
    OVERLOAD to##width convert_##to##width##_sat(half##width x)                                              \
    {                                                                                                        \
        return convert_##to##width##_sat(CAST(width, float, x));                                             \
    }

#define ROUNDED(width, to, from, mode, rounded)                                                              \
    OVERLOAD to##width convert_##to##width##mode(from##width x)                                              \
    {                                                                                                        \
        return CAST(width, to, rounded);                                                                     \
    }                                                                                                        \
    OVERLOAD to##width convert_##to##width##_sat##mode(from##width x)                                        \
    {                                                                                                        \
        return convert_##to##width##_sat(rounded);                                                           \
    }

#define CONVERSIONS(width, to, from, wide)                                                                   \
    OVERLOAD to##width convert_##to##width(from##width x)                                                    \
    {                                                                                                        \
        return CAST(width, to, x);                                                                           \
    }                                                                                                        \
    ROUNDED(width, to, from, _rtz, x)                                                                        \
    ROUNDED(width, to, from, _rte, __builtin_elementwise_rint(CAST(width, wide, x)))                         \
    ROUNDED(width, to, from, _rtp, __builtin_elementwise_ceil(CAST(width, wide, x)))                         \
    ROUNDED(width, to, from, _rtn, __builtin_elementwise_floor(CAST(width, wide, x)))

#define TO(to, ...)                                                                                          \
    SATURATING(to, float, FLT_EPSILON)                                                                       \
    SATURATING(to, double, DBL_EPSILON)                                                                      \
    EACH_WIDTH(SATURATING_HALF, to)                                                                          \
    EACH_WIDTH(CONVERSIONS, to, float, float)                                                                \
    EACH_WIDTH(CONVERSIONS, to, double, double)                                                              \
    EACH_WIDTH(CONVERSIONS, to, half, float)

EACH_INTEGER(TO, )
