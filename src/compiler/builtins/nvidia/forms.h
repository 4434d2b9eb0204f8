// The forms of built-ins for NVIDIA's GPUs; see choose_own_forms.c. OpenCL C.
#pragma once

#include "overloads.h"

#define OWN(name) __als_nvidia_##name
#define NVVM(name) __asm__("llvm.nvvm." name)

#define UNARY_FORMS(name, value)                                                                             \
    OVERLOAD float OWN(name)(float x)                                                                        \
    {                                                                                                        \
        return value;                                                                                        \
    }                                                                                                        \
    EACH_VECTOR_WIDTH(BY_COMPONENT_1, float, OWN(name), float)

#define BINARY_FORMS(name, value)                                                                            \
    OVERLOAD float OWN(name)(float x, float y)                                                               \
    {                                                                                                        \
        return value;                                                                                        \
    }                                                                                                        \
    EACH_VECTOR_WIDTH(BY_COMPONENT_2, float, OWN(name), float, float)
