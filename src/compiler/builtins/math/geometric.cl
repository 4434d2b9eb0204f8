// Lengths and directions of vectors. The sum of squares is taken as it comes, and again only if it has left the
// range in which that is accurate.
#include "math/real.h"

typedef real real2 __attribute__((ext_vector_type(2)));
typedef real real3 __attribute__((ext_vector_type(3)));
typedef real real4 __attribute__((ext_vector_type(4)));

// Squares that have underflowed do not show in a sum above this.
#define LEAST_SAFE_SUM BY_PRECISION(0x1p-100f, 0x1p-900)

static inline bool is_safe(real sum)
{
    return bits_of(sum) - bits_of(LEAST_SAFE_SUM) < bits_of(REAL_INFINITY) - bits_of(LEAST_SAFE_SUM);
}

// Brings every finite vector whose sum is not safe well into the range.
static inline real scale_for(real sum)
{
    return choose(sum < 1, BY_PRECISION(0x1p100f, 0x1p700), BY_PRECISION(0x1p-70f, 0x1p-600));
}

static inline real infinite_direction(real x)
{
    return choose(fabs(x) == REAL_INFINITY, copysign(REAL(1), x), x * 0);
}

#define FUNCTIONS(width)                                                                                     \
    static inline real sum_of_squares_##width(real##width v)                                                 \
    {                                                                                                        \
        real sum = v.x * v.x;                                                                                \
        for (int i = 1; i < width; i++)                                                                      \
            sum = mad(v[i], v[i], sum);                                                                      \
        return sum;                                                                                          \
    }                                                                                                        \
    OVERLOAD real length(real##width v)                                                                      \
    {                                                                                                        \
        real sum = sum_of_squares_##width(v), result = sqrt(sum);                                            \
        if (RARELY(!is_safe(sum)))                                                                           \
            result = sqrt(sum_of_squares_##width(v * scale_for(sum))) / scale_for(sum);                      \
        return result;                                                                                       \
    }                                                                                                        \
    OVERLOAD real distance(real##width from, real##width to)                                                 \
    {                                                                                                        \
        return length(from - to);                                                                            \
    }                                                                                                        \
    OVERLOAD real##width normalize(real##width v)                                                            \
    {                                                                                                        \
        real sum = sum_of_squares_##width(v);                                                                \
        real##width result = v * (1 / sqrt(sum));                                                            \
        if (RARELY(!is_safe(sum))) {                                                                         \
            real scale = scale_for(sum);                                                                     \
            if (sum_of_squares_##width(v * scale) == REAL_INFINITY) {                                        \
                v = (real##width)(COMPONENTS(width, CALL_1, infinite_direction, v));                         \
                scale = 1;                                                                                   \
            }                                                                                                \
            sum = sum_of_squares_##width(v * scale);                                                         \
            /* Scaling down comes last, or a small component would lose its digits on the way. */            \
            result = v * choose(scale > 1, scale, 1) * (1 / sqrt(choose(sum == 0, 1, sum)));                 \
            result *= choose(scale > 1, 1, scale);                                                           \
        }                                                                                                    \
        return result;                                                                                       \
    }

FUNCTIONS(2)
FUNCTIONS(3)
FUNCTIONS(4)
