// The vector overloads of the math functions call the scalar ones: SIMD lanes are for work-items.
#include "math/function_lists.h"
#include "overloads.h"

#define UNARY_OF(type, name) EACH_VECTOR_WIDTH(BY_COMPONENT_1, type, name, type)
#define BINARY_OF(type, name) EACH_VECTOR_WIDTH(BY_COMPONENT_2, type, name, type, type)
#define WITH_INT_OF(type, name) EACH_VECTOR_WIDTH(BY_COMPONENT_2, type, name, type, int)

#define UNARY(name) EACH_FLOATING(UNARY_OF, name)
#define BINARY(name) EACH_FLOATING(BINARY_OF, name)
#define WITH_INT(name) EACH_FLOATING(WITH_INT_OF, name)

EACH_UNARY_FUNCTION(UNARY)
EACH_BINARY_FUNCTION(BINARY)
BINARY(nextafter)
EACH_FUNCTION_WITH_INT(WITH_INT)

#define IRREGULAR(width, type)                                                                               \
    BY_COMPONENT_1(width, int, ilogb, type)                                                                  \
    OVERLOAD type##width ldexp(type##width x, int n)                                                         \
    {                                                                                                        \
        return ldexp(x, (int##width)n);                                                                      \
    }
#define IRREGULAR_OF(type, ...) EACH_VECTOR_WIDTH(IRREGULAR, type)

EACH_FLOATING(IRREGULAR_OF, )

#define REDUCED_UNARY(name) UNARY_OF(float, half_##name) UNARY_OF(float, native_##name)
#define REDUCED_BINARY(name) BINARY_OF(float, half_##name) BINARY_OF(float, native_##name)

REDUCED_UNARY(cos)
REDUCED_UNARY(exp)
REDUCED_UNARY(exp10)
REDUCED_UNARY(exp2)
REDUCED_UNARY(log)
REDUCED_UNARY(log10)
REDUCED_UNARY(log2)
REDUCED_UNARY(recip)
REDUCED_UNARY(rsqrt)
REDUCED_UNARY(sin)
REDUCED_UNARY(sqrt)
REDUCED_UNARY(tan)
REDUCED_BINARY(divide)
REDUCED_BINARY(powr)
