// Floating-point minima and maxima. libclc's order the two zeros, which OpenCL C does not ask for and which
// takes several times the instructions on x86.
#include "overloads.h"

#define SCALARS(type, ...)                                                                                   \
    OVERLOAD type min(type x, type y)                                                                        \
    {                                                                                                        \
        return y < x ? y : x;                                                                                \
    }                                                                                                        \
    OVERLOAD type max(type x, type y)                                                                        \
    {                                                                                                        \
        return x < y ? y : x;                                                                                \
    }                                                                                                        \
    EACH_VECTOR_WIDTH(BY_COMPONENT_2, type, min, type, type)                                                 \
    EACH_VECTOR_WIDTH(BY_COMPONENT_2, type, max, type, type)

#define IGNORING_NAN(width, type, lesser, greater)                                                           \
    OVERLOAD type##width fmin(type##width x, type##width y)                                                  \
    {                                                                                                        \
        return lesser(x, y);                                                                                 \
    }                                                                                                        \
    OVERLOAD type##width fmax(type##width x, type##width y)                                                  \
    {                                                                                                        \
        return greater(x, y);                                                                                \
    }                                                                                                        \
    OVERLOAD type##width clamp(type##width x, type##width low, type##width high)                             \
    {                                                                                                        \
        return lesser(greater(x, low), high);                                                                \
    }

#define WITH_SCALAR(width, type, name)                                                                       \
    OVERLOAD type##width name(type##width x, type y)                                                         \
    {                                                                                                        \
        return name(x, (type##width)y);                                                                      \
    }

#define WITH_SCALARS(width, type)                                                                            \
    WITH_SCALAR(width, type, min)                                                                            \
    WITH_SCALAR(width, type, max)                                                                            \
    WITH_SCALAR(width, type, fmin)                                                                           \
    WITH_SCALAR(width, type, fmax)                                                                           \
    OVERLOAD type##width clamp(type##width x, type low, type high)                                           \
    {                                                                                                        \
        return clamp(x, (type##width)low, (type##width)high);                                                \
    }

#define FUNCTIONS(type, ...)                                                                                 \
    SCALARS(type) EACH_WIDTH(IGNORING_NAN, type, __VA_ARGS__) EACH_VECTOR_WIDTH(WITH_SCALARS, type)

FUNCTIONS(float, __builtin_elementwise_minnum, __builtin_elementwise_maxnum)
FUNCTIONS(double, __builtin_elementwise_minnum, __builtin_elementwise_maxnum)

// For half, x86 would turn those operations into calls to libm.
#define LESSER(a, b) ((((a) < (b)) | ((b) != (b))) ? (a) : (b))
#define GREATER(a, b) ((((a) > (b)) | ((b) != (b))) ? (a) : (b))
FUNCTIONS(half, LESSER, GREATER)
