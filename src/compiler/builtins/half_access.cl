// vload_half, vstore_half and their relatives, which need no half-precision arithmetic.
#include "convert/rounding.h"

// The conversions are exported so that each has one copy, not one for every address space.
OVERLOAD float __als_widen_half(ushort bits)
{
    return float_from_half_bits(bits);
}
EACH_VECTOR_WIDTH(BY_COMPONENT_1, float, __als_widen_half, ushort)

#define NARROWING(mode)                                                                                      \
    OVERLOAD ushort __als_narrow##mode(float x)                                                              \
    {                                                                                                        \
        return half_bits##mode(x);                                                                           \
    }                                                                                                        \
    OVERLOAD ushort __als_narrow##mode(double x)                                                             \
    {                                                                                                        \
        return __als_narrow##mode(narrow_to_odd(x));                                                         \
    }                                                                                                        \
    EACH_VECTOR_WIDTH(BY_COMPONENT_1, ushort, __als_narrow##mode, float)                                     \
    EACH_VECTOR_WIDTH(BY_COMPONENT_1, ushort, __als_narrow##mode, double)

NARROWING(_rte)
NARROWING(_rtz)
NARROWING(_rtp)
NARROWING(_rtn)

// In the aligned forms a vector of three takes the room of four.
#define VECTOR_LOADS(width, space)                                                                           \
    OVERLOAD float##width vload_half##width(size_t offset, const space half *p)                              \
    {                                                                                                        \
        return __als_widen_half(vload##width(offset, (const space ushort *)p));                              \
    }                                                                                                        \
    OVERLOAD float##width vloada_half##width(size_t offset, const space half *p)                             \
    {                                                                                                        \
        return vload_half##width(0, p + offset * vec_step(ushort##width));                                   \
    }

#define LOADS(space, ...)                                                                                    \
    OVERLOAD float vload_half(size_t offset, const space half *p)                                            \
    {                                                                                                        \
        return __als_widen_half(((const space ushort *)p)[offset]);                                          \
    }                                                                                                        \
    EACH_VECTOR_WIDTH(VECTOR_LOADS, space)

#define VECTOR_STORES(width, space, type, suffix, mode)                                                      \
    OVERLOAD void vstore_half##width##suffix(type##width data, size_t offset, space half *p)                 \
    {                                                                                                        \
        vstore##width(__als_narrow##mode(data), offset, (space ushort *)p);                                  \
    }                                                                                                        \
    OVERLOAD void vstorea_half##width##suffix(type##width data, size_t offset, space half *p)                \
    {                                                                                                        \
        vstore##width(__als_narrow##mode(data), 0, (space ushort *)p + offset * vec_step(ushort##width));    \
    }

#define STORES_IN_MODE(space, type, suffix, mode)                                                            \
    OVERLOAD void vstore_half##suffix(type data, size_t offset, space half *p)                               \
    {                                                                                                        \
        ((space ushort *)p)[offset] = __als_narrow##mode(data);                                              \
    }                                                                                                        \
    EACH_VECTOR_WIDTH(VECTOR_STORES, space, type, suffix, mode)

#define STORES(space, type)                                                                                  \
    STORES_IN_MODE(space, type, , _rte)                                                                      \
    STORES_IN_MODE(space, type, _rte, _rte)                                                                  \
    STORES_IN_MODE(space, type, _rtz, _rtz)                                                                  \
    STORES_IN_MODE(space, type, _rtp, _rtp)                                                                  \
    STORES_IN_MODE(space, type, _rtn, _rtn)

EACH_SPACE(LOADS, )
EACH_WRITABLE_SPACE(STORES, float)
EACH_WRITABLE_SPACE(STORES, double)
