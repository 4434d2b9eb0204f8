// cl_khr_integer_dot_product. A packed vector has its first component in the lowest byte.
#include "overloads.h"

#define UNPACK(type, packed)                                                                                 \
    (type##4)((type)packed, (type)(packed >> 8), (type)(packed >> 16), (type)(packed >> 24))

#define FUNCTIONS(result, left, right, signs)                                                                \
    OVERLOAD result dot(left##4 a, right##4 b)                                                               \
    {                                                                                                        \
        return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;                                                \
    }                                                                                                        \
    OVERLOAD result dot_acc_sat(left##4 a, right##4 b, result sum)                                           \
    {                                                                                                        \
        return __builtin_elementwise_add_sat(dot(a, b), sum);                                                \
    }                                                                                                        \
    OVERLOAD result dot_4x8packed_##signs##_##result(uint a, uint b)                                         \
    {                                                                                                        \
        return dot(UNPACK(left, a), UNPACK(right, b));                                                       \
    }                                                                                                        \
    OVERLOAD result dot_acc_sat_4x8packed_##signs##_##result(uint a, uint b, result sum)                     \
    {                                                                                                        \
        return dot_acc_sat(UNPACK(left, a), UNPACK(right, b), sum);                                          \
    }

FUNCTIONS(uint, uchar, uchar, uu)
FUNCTIONS(int, char, char, ss)
FUNCTIONS(int, uchar, char, us)
FUNCTIONS(int, char, uchar, su)
