// Conversions between float and the narrow unsigned types, as pixels have them. The units that convert run at an
// eighth of the rate of those that add, and a float from 2^23 up holds an integer in its lowest bits.
#include "nvidia/forms.h"

#define WHOLE 0x1p23f

#define VECTORS(width, type)                                                                                 \
    OVERLOAD float##width OWN(convert_float##width)(type##width x)                                           \
    {                                                                                                        \
        return (float##width)(COMPONENTS(width, CALL_1, OWN(convert_float), x));                             \
    }                                                                                                        \
    OVERLOAD type##width OWN(convert_##type##width##_sat_rte)(float##width x)                                \
    {                                                                                                        \
        return (type##width)(COMPONENTS(width, CALL_1, OWN(convert_##type##_sat_rte), x));                   \
    }

// fmax turns NaN into 0.
#define CONVERSIONS(type, highest)                                                                           \
    OVERLOAD float OWN(convert_float)(type x)                                                                \
    {                                                                                                        \
        return as_float(as_uint(WHOLE) | x) - WHOLE;                                                         \
    }                                                                                                        \
    OVERLOAD type OWN(convert_##type##_sat_rte)(float x)                                                     \
    {                                                                                                        \
        return (type)as_uint(__builtin_fminf(__builtin_fmaxf(x, 0), highest) + WHOLE);                       \
    }                                                                                                        \
    EACH_VECTOR_WIDTH(VECTORS, type)

CONVERSIONS(uchar, UCHAR_MAX)
CONVERSIONS(ushort, USHRT_MAX)
