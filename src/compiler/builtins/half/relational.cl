// C's operators give what these must: 1 for a scalar, and -1 in each component of a vector.
#include "overloads.h"

#define UNARY(width, result, name, value)                                                                    \
    OVERLOAD result name(half##width x)                                                                      \
    {                                                                                                        \
        return value;                                                                                        \
    }
#define BINARY(width, result, name, value)                                                                   \
    OVERLOAD result name(half##width x, half##width y)                                                       \
    {                                                                                                        \
        return value;                                                                                        \
    }

#define SIZE __builtin_elementwise_abs(x)

#define TESTS(width, result)                                                                                 \
    BINARY(width, result, isequal, x == y)                                                                   \
    BINARY(width, result, isnotequal, x != y)                                                                \
    BINARY(width, result, isgreater, x > y)                                                                  \
    BINARY(width, result, isgreaterequal, x >= y)                                                            \
    BINARY(width, result, isless, x < y)                                                                     \
    BINARY(width, result, islessequal, x <= y)                                                               \
    BINARY(width, result, islessgreater, (x < y) | (x > y))                                                  \
    BINARY(width, result, isordered, (x == x) & (y == y))                                                    \
    BINARY(width, result, isunordered, (x != x) | (y != y))                                                  \
    UNARY(width, result, isfinite, SIZE <= HALF_MAX)                                                         \
    UNARY(width, result, isinf, SIZE > HALF_MAX)                                                             \
    UNARY(width, result, isnan, x != x)                                                                      \
    UNARY(width, result, isnormal, (SIZE >= HALF_MIN) & (SIZE <= HALF_MAX))                                  \
    UNARY(width, result, signbit, as_short##width(x) < (short)0)
#define VECTOR_TESTS(width, ...) TESTS(width, short##width)

TESTS(, int)
EACH_VECTOR_WIDTH(VECTOR_TESTS, )

#define SELECTION(width, name, mask_type, mask_bits)                                                         \
    OVERLOAD half##width name(half##width a, half##width b, mask_type##width mask)                           \
    {                                                                                                        \
        return as_half##width(name(as_short##width(a), as_short##width(b), mask_bits));                      \
    }
#define SELECTIONS(width, ...)                                                                               \
    SELECTION(width, select, short, mask)                                                                    \
    SELECTION(width, select, ushort, mask)                                                                   \
    SELECTION(width, bitselect, half, as_short##width(mask))

EACH_WIDTH(SELECTIONS, )
