// The integer functions that are not libclc's.
#include "overloads.h"

// The result for operands beyond 24 bits is ours to define, so they are not masked. It may wrap.
#define FAST_MULTIPLY(width, type)                                                                           \
    OVERLOAD type##width mul24(type##width x, type##width y)                                                 \
    {                                                                                                        \
        return as_##type##width(as_uint##width(x) * as_uint##width(y));                                      \
    }                                                                                                        \
    OVERLOAD type##width mad24(type##width x, type##width y, type##width z)                                  \
    {                                                                                                        \
        return as_##type##width(as_uint##width(x) * as_uint##width(y) + as_uint##width(z));                  \
    }

EACH_WIDTH(FAST_MULTIPLY, int)
EACH_WIDTH(FAST_MULTIPLY, uint)

// libclc's are put together from halves, which hides them from processors that have the instruction.
OVERLOAD ulong mul_hi(ulong x, ulong y)
{
    return (ulong)((unsigned _BitInt(128))x * y >> 64);
}

OVERLOAD long mul_hi(long x, long y)
{
    return mul_hi((ulong)x, (ulong)y) - (x >> 63 & y) - (y >> 63 & x);
}

#define MAD_HI(width, type)                                                                                  \
    OVERLOAD type##width mad_hi(type##width x, type##width y, type##width z)                                 \
    {                                                                                                        \
        return as_##type##width(as_ulong##width(mul_hi(x, y)) + as_ulong##width(z));                         \
    }

EACH_VECTOR_WIDTH(BY_COMPONENT_2, long, mul_hi, long, long)
EACH_VECTOR_WIDTH(BY_COMPONENT_2, ulong, mul_hi, ulong, ulong)
EACH_WIDTH(MAD_HI, long)
EACH_WIDTH(MAD_HI, ulong)

// libclc's misses some overflows of the sum.
OVERLOAD long mad_sat(long x, long y, long z)
{
    ulong low = (ulong)x * y + z;
    long high = mul_hi(x, y) + (z >> 63) + (low < (ulong)z);
    return high == (long)low >> 63 ? (long)low : high < 0 ? LONG_MIN : LONG_MAX;
}

#define MAD_SAT_COMPONENT(component, ...) mad_sat(x.component, y.component, z.component)
#define MAD_SAT(width, type)                                                                                 \
    OVERLOAD type##width mad_sat(type##width x, type##width y, type##width z)                                \
    {                                                                                                        \
        return (type##width)(COMPONENTS(width, MAD_SAT_COMPONENT, ));                                        \
    }

EACH_VECTOR_WIDTH(MAD_SAT, long)
