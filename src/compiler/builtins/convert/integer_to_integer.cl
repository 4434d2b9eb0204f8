#include "convert/limits.h"
#include "overloads.h"

#define DEFINE(width, to, from, suffix, value)                                                               \
    OVERLOAD to##width convert_##to##width##suffix(from##width x)                                            \
    {                                                                                                        \
        return value;                                                                                        \
    }

#define CONVERSIONS(width, to, from)                                                                         \
    OVERLOAD to##width convert_##to##width##_sat(from##width x)                                              \
    {                                                                                                        \
        from##width low = (from)(LOWEST(to) > LOWEST(from) ? LOWEST(to) : LOWEST(from));                     \
        from##width high = (from)(HIGHEST(to) < HIGHEST(from) ? HIGHEST(to) : HIGHEST(from));                \
        return CAST(width, to, __builtin_elementwise_min(__builtin_elementwise_max(x, low), high));          \
    }                                                                                                        \
    DEFINE(width, to, from, , CAST(width, to, x))                                                            \
    ROUNDED(width, to, from, _rte) ROUNDED(width, to, from, _rtz)                                            \
    ROUNDED(width, to, from, _rtp) ROUNDED(width, to, from, _rtn)

#define ROUNDED(width, to, from, mode)                                                                       \
    DEFINE(width, to, from, mode, CAST(width, to, x))                                                        \
    DEFINE(width, to, from, _sat##mode, convert_##to##width##_sat(x))

#define FROM(from, to) EACH_WIDTH(CONVERSIONS, to, from)

EACH_INTEGER(FROM, char)
EACH_INTEGER(FROM, uchar)
EACH_INTEGER(FROM, short)
EACH_INTEGER(FROM, ushort)
EACH_INTEGER(FROM, int)
EACH_INTEGER(FROM, uint)
EACH_INTEGER(FROM, long)
EACH_INTEGER(FROM, ulong)
