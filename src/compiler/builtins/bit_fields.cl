// cl_khr_extended_bit_ops. A field may be empty or the whole word, while OpenCL C takes shift counts modulo
// the width, hence the two cases in LOW_BITS.
#include "overloads.h"

#define LOW_BITS(type, count) ((type)(count >= 8 * sizeof(type) ? -1 : ((type)1 << count) - 1))

#define FUNCTIONS(width, type, signed_type, unsigned_type)                                                   \
    OVERLOAD type##width bitfield_insert(type##width base, type##width insert, uint offset, uint count)      \
    {                                                                                                        \
        type##width mask = (type)(LOW_BITS(unsigned_type, count) << offset);                                 \
        return (base & ~mask) | (insert << (type)offset & mask);                                             \
    }                                                                                                        \
    OVERLOAD unsigned_type##width bitfield_extract_unsigned(type##width base, uint offset, uint count)       \
    {                                                                                                        \
        return as_##unsigned_type##width(base) >> (unsigned_type)offset & LOW_BITS(unsigned_type, count);    \
    }                                                                                                        \
    OVERLOAD signed_type##width bitfield_extract_signed(type##width base, uint offset, uint count)           \
    {                                                                                                        \
        unsigned_type sign = LOW_BITS(unsigned_type, count) ^ LOW_BITS(unsigned_type, count) >> 1;           \
        unsigned_type##width field = (bitfield_extract_unsigned(base, offset, count) ^ sign) - sign;         \
        return as_##signed_type##width(field);                                                               \
    }                                                                                                        \
    OVERLOAD type##width bit_reverse(type##width x)                                                          \
    {                                                                                                        \
        return __builtin_elementwise_bitreverse(x);                                                          \
    }

#define BOTH_SIGNS(type)                                                                                     \
    EACH_WIDTH(FUNCTIONS, type, type, u##type) EACH_WIDTH(FUNCTIONS, u##type, type, u##type)

BOTH_SIGNS(char)
BOTH_SIGNS(short)
BOTH_SIGNS(int)
BOTH_SIGNS(long)
