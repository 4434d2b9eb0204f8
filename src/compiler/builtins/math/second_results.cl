// The functions that give a second result through a pointer, built on the scalar overload for private memory.
#include "overloads.h"

#define PARAMETERS_1(type) type x
#define PARAMETERS_2(type) type x, type y
#define ARGUMENTS_1(selector) x selector
#define ARGUMENTS_2(selector) x selector, y selector

// opencl-c.h declares only the overloads for generic pointers.
#define DECLARE(name, count, type, second) OVERLOAD type name(PARAMETERS_##count(type), private second *out);

#define ONE_COMPONENT(component, name, count)                                                                \
    (first.component = name(ARGUMENTS_##count(.component), &part), seconds.component = part)

#define VECTOR(width, name, count, type, second)                                                             \
    OVERLOAD type##width name(PARAMETERS_##count(type##width), private second##width *out)                   \
    {                                                                                                        \
        type##width first = 0;                                                                               \
        second##width seconds = 0;                                                                           \
        second part;                                                                                         \
        COMPONENTS(width, ONE_COMPONENT, name, count);                                                       \
        *out = seconds;                                                                                      \
        return first;                                                                                        \
    }

#define IN_SPACE(width, space, name, count, type, second)                                                    \
    OVERLOAD type##width name(PARAMETERS_##count(type##width), space second##width *out)                     \
    {                                                                                                        \
        second##width value;                                                                                 \
        type##width first = name(ARGUMENTS_##count(), &value);                                               \
        *out = value;                                                                                        \
        return first;                                                                                        \
    }

#define OVERLOADS(...)                                                                                       \
    DECLARE(__VA_ARGS__)                                                                                     \
    EACH_VECTOR_WIDTH(VECTOR, __VA_ARGS__)                                                                   \
    EACH_WIDTH(IN_SPACE, global, __VA_ARGS__)                                                                \
    EACH_WIDTH(IN_SPACE, local, __VA_ARGS__)                                                                 \
    EACH_WIDTH(IN_SPACE, generic, __VA_ARGS__)

#define FUNCTIONS(type, ...)                                                                                 \
    OVERLOADS(fract, 1, type, type)                                                                          \
    OVERLOADS(frexp, 1, type, int)                                                                           \
    OVERLOADS(lgamma_r, 1, type, int)                                                                        \
    OVERLOADS(modf, 1, type, type)                                                                           \
    OVERLOADS(remquo, 2, type, int)                                                                          \
    OVERLOADS(sincos, 1, type, type)

EACH_FLOATING(FUNCTIONS, )
