// Macros that stamp out the overloads of a built-in. OpenCL C. A width is empty for a scalar.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define OVERLOAD __attribute__((overloadable))

// clang-format off
#define EACH_VECTOR_WIDTH(M, ...)                                                                            \
    M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)
#define EACH_WIDTH(M, ...) M(, __VA_ARGS__) EACH_VECTOR_WIDTH(M, __VA_ARGS__)

// These give M a type first.
#define EACH_INTEGER(M, ...)                                                                                 \
    M(char, __VA_ARGS__) M(uchar, __VA_ARGS__) M(short, __VA_ARGS__) M(ushort, __VA_ARGS__)                  \
    M(int, __VA_ARGS__) M(uint, __VA_ARGS__) M(long, __VA_ARGS__) M(ulong, __VA_ARGS__)
#define EACH_FLOATING(M, ...) M(half, __VA_ARGS__) M(float, __VA_ARGS__) M(double, __VA_ARGS__)
#define EACH_TYPE(M, ...) EACH_INTEGER(M, __VA_ARGS__) EACH_FLOATING(M, __VA_ARGS__)

#define EACH_WRITABLE_SPACE(M, ...)                                                                          \
    M(global, __VA_ARGS__) M(local, __VA_ARGS__) M(private, __VA_ARGS__) M(generic, __VA_ARGS__)
#define EACH_SPACE(M, ...) EACH_WRITABLE_SPACE(M, __VA_ARGS__) M(constant, __VA_ARGS__)
// clang-format on

// A list of M(s0, ...), M(s1, ...) and so on, for a vector literal.
#define COMPONENTS(width, M, ...) COMPONENTS_##width(M, __VA_ARGS__)
#define COMPONENTS_2(M, ...) M(s0, __VA_ARGS__), M(s1, __VA_ARGS__)
#define COMPONENTS_3(M, ...) COMPONENTS_2(M, __VA_ARGS__), M(s2, __VA_ARGS__)
#define COMPONENTS_4(M, ...) COMPONENTS_3(M, __VA_ARGS__), M(s3, __VA_ARGS__)
#define COMPONENTS_8(M, ...)                                                                                 \
    COMPONENTS_4(M, __VA_ARGS__), M(s4, __VA_ARGS__), M(s5, __VA_ARGS__), M(s6, __VA_ARGS__),                \
        M(s7, __VA_ARGS__)
#define COMPONENTS_16(M, ...)                                                                                \
    COMPONENTS_8(M, __VA_ARGS__), M(s8, __VA_ARGS__), M(s9, __VA_ARGS__), M(sa, __VA_ARGS__),                \
        M(sb, __VA_ARGS__), M(sc, __VA_ARGS__), M(sd, __VA_ARGS__), M(se, __VA_ARGS__), M(sf, __VA_ARGS__)

#define CALL_1(component, name, x) name(x.component)
#define CALL_2(component, name, x, y) name(x.component, y.component)

// Vector overloads that call the scalar one for each component.
#define BY_COMPONENT_1(width, result, name, type)                                                            \
    OVERLOAD result##width name(type##width x)                                                               \
    {                                                                                                        \
        return (result##width)(COMPONENTS(width, CALL_1, name, x));                                          \
    }
#define BY_COMPONENT_2(width, result, name, first, second)                                                   \
    OVERLOAD result##width name(first##width x, second##width y)                                             \
    {                                                                                                        \
        return (result##width)(COMPONENTS(width, CALL_2, name, x, y));                                       \
    }

// C's conversion, for scalars and vectors alike.
#define CAST(width, type, value) CAST_##width(type##width, value)
#define CAST_(type, value) ((type)(value))
#define CAST_2(type, value) __builtin_convertvector(value, type)
#define CAST_3 CAST_2
#define CAST_4 CAST_2
#define CAST_8 CAST_2
#define CAST_16 CAST_2

// link_builtins replaces these with the fields of its builtin_target.
__attribute__((const)) bool __als_has_fma(void);
__attribute__((const)) bool __als_has_rounding(void);
__attribute__((const)) bool __als_has_half_conversion(void);
