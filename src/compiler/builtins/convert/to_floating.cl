#include "convert/limits.h"
#include "convert/rounding.h"

#define BY_CAST(width, to, from, mode)                                                                       \
    OVERLOAD to##width convert_##to##width##mode(from##width x)                                              \
    {                                                                                                        \
        return CAST(width, to, x);                                                                           \
    }
#define NEAREST(to, from) EACH_WIDTH(BY_CAST, to, from, ) EACH_WIDTH(BY_CAST, to, from, _rte)

#define BY_COMPONENT(width, to, from, mode)                                                                  \
    OVERLOAD to##width convert_##to##width##mode(from##width x)                                              \
    {                                                                                                        \
        return (to##width)(COMPONENTS(width, CALL_1, convert_##to##mode, x));                                \
    }

#define DIRECTED(M, ...) M(_rtz, __VA_ARGS__) M(_rtp, __VA_ARGS__) M(_rtn, __VA_ARGS__)

#define EXACT_MODE(mode, to, from) EACH_WIDTH(BY_CAST, to, from, mode)
#define EXACT(to, from) NEAREST(to, from) DIRECTED(EXACT_MODE, to, from)

#define FROM_INTEGER_MODE(mode, to, bits, from)                                                              \
    OVERLOAD to convert_##to##mode(from x)                                                                   \
    {                                                                                                        \
        to nearest = (to)x;                                                                                  \
        from back = convert_##from##_sat(nearest);                                                           \
        bool above = (back > x) | (nearest >= BEYOND(from, to));                                             \
        return as_##to(as_##bits(nearest) + step##mode(x < 0, above, back < x));                             \
    }                                                                                                        \
    EACH_VECTOR_WIDTH(BY_COMPONENT, to, from, mode)
#define FROM_INTEGER(to, bits, from) NEAREST(to, from) DIRECTED(FROM_INTEGER_MODE, to, bits, from)

#define FLOAT_FROM_DOUBLE_MODE(mode, ...)                                                                    \
    OVERLOAD float convert_float##mode(double x)                                                             \
    {                                                                                                        \
        float nearest = (float)x;                                                                            \
        return as_float(as_int(nearest) + step##mode(x < 0, nearest > x, nearest < x));                      \
    }                                                                                                        \
    EACH_VECTOR_WIDTH(BY_COMPONENT, float, double, mode)

#define TO_HALF_MODE(mode, rounding, from, narrow)                                                           \
    OVERLOAD half convert_half##mode(from x)                                                                 \
    {                                                                                                        \
        return as_half(half_bits##rounding(narrow(x)));                                                      \
    }                                                                                                        \
    EACH_VECTOR_WIDTH(BY_COMPONENT, half, from, mode)
#define TO_HALF_NAMED_MODE(mode, from, narrow) TO_HALF_MODE(mode, mode, from, narrow)
#define TO_HALF(from, narrow)                                                                                \
    TO_HALF_MODE(, _rte, from, narrow)                                                                       \
    TO_HALF_MODE(_rte, _rte, from, narrow) DIRECTED(TO_HALF_NAMED_MODE, from, narrow)

EXACT(half, char)
EXACT(half, uchar)
EXACT(half, half)
// An integer that a float cannot hold is far beyond half's range.
TO_HALF(short, (float))
TO_HALF(ushort, (float))
TO_HALF(int, (float))
TO_HALF(uint, (float))
TO_HALF(long, (float))
TO_HALF(ulong, (float))
TO_HALF(float, (float))
TO_HALF(double, narrow_to_odd)

EXACT(float, char)
EXACT(float, uchar)
EXACT(float, short)
EXACT(float, ushort)
EXACT(float, half)
EXACT(float, float)
FROM_INTEGER(float, int, int)
FROM_INTEGER(float, int, uint)
FROM_INTEGER(float, int, long)
FROM_INTEGER(float, int, ulong)
NEAREST(float, double)
DIRECTED(FLOAT_FROM_DOUBLE_MODE, )

EXACT(double, char)
EXACT(double, uchar)
EXACT(double, short)
EXACT(double, ushort)
EXACT(double, int)
EXACT(double, uint)
EXACT(double, half)
EXACT(double, float)
EXACT(double, double)
FROM_INTEGER(double, long, long)
FROM_INTEGER(double, long, ulong)
