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
