// Each kind of operation and access on each type, for the GPUs' compilers, which have seen few of them.

#define INTEGERS(T, U)                                                                                       \
    kernel void integers_##T(global T *p, local T *shared, global float *floats, global double *doubles)     \
    {                                                                                                        \
        size_t i = get_global_id(0);                                                                         \
        T a = p[i], b = p[i + 1], c = p[i + 2], own[9];                                                      \
        for (int j = 0; j < 9; j++)                                                                          \
            own[j] = p[j];                                                                                   \
        shared[i] = a;                                                                                       \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                        \
        T results[] = {                                                                                      \
            a / b, a % b, a / 7, a >> b, a << c, a < b ? c : a, own[(U)b % 9], shared[b & 7],                \
            clz(a), popcount(a), mul_hi(a, b), mad_sat(a, b, c), add_sat(a, b), sub_sat(a, b),               \
            rotate(a, b), hadd(a, b), abs(a), abs_diff(a, b), min(a, b), max(a, c), bit_reverse(a),          \
            floats[0], doubles[0], convert_##T##_sat(floats[1]), convert_##T##_sat_rte(doubles[1]),          \
        };                                                                                                   \
        for (int j = 0; j < sizeof results / sizeof *results; j++)                                           \
            p[j] = results[j];                                                                               \
        floats[2] = a, floats[3] = convert_float_rtz(c), doubles[2] = b;                                     \
        ((global T##4 *)p)[i] *= ((local T##4 *)shared)[i];                                                  \
        ((global T##16 *)p)[i] += ((global T##16 *)p)[1].s3;                                                 \
    }

INTEGERS(char, uchar)
INTEGERS(uchar, uchar)
INTEGERS(short, ushort)
INTEGERS(ushort, ushort)
INTEGERS(int, uint)
INTEGERS(uint, uint)
INTEGERS(long, ulong)
INTEGERS(ulong, ulong)

#define REALS(T)                                                                                             \
    kernel void reals_##T(global T *p, global half *halves)                                                  \
    {                                                                                                        \
        size_t i = get_global_id(0);                                                                         \
        T a = p[i], b = p[i + 1], c = p[i + 2];                                                              \
        float x = a, y = b;                                                                                  \
        int exponent;                                                                                        \
        T results[] = {                                                                                      \
            a / b, sqrt(a), rsqrt(a), fma(a, b, c), floor(a), ceil(b), rint(a), trunc(c), round(a),          \
            fmin(a, b), fmax(a, c), copysign(a, b), sign(a), ldexp(a, (int)b), frexp(a, &exponent),          \
            sin(a), exp(b), log(c), fmod(a, b), isnan(a) + isinf(b) + isnormal(c), vload_half(i, halves),    \
            native_sin(x), native_exp(x), native_log(x), native_divide(x, y), native_rsqrt(x),               \
        };                                                                                                   \
        for (int j = 0; j < sizeof results / sizeof *results; j++)                                           \
            p[j] = results[j];                                                                               \
        vstore_half(a, i, halves);                                                                           \
        vstore_half4_rtz((T##4)(a, b, c, 0), i, halves);                                                     \
        printf("%f %d\n", a, exponent);                                                                      \
    }

REALS(float)
REALS(double)

#define ATOMICS(p)                                                                                           \
    atomic_add(p, value) + atomic_sub(p, value) + atomic_xchg(p, value) + atomic_inc(p) + atomic_dec(p) +    \
        atomic_cmpxchg(p, value, 3) + atomic_min(p, value) + atomic_max(p, value) + atomic_and(p, value) +   \
        atomic_or(p, value) + atomic_xor(p, value)

kernel void atomics(global int *a, local int *b, global uint *c, local uint *d, global float *e, int value)
{
    a[1] = ATOMICS(a) + ATOMICS(b) + ATOMICS(c) + ATOMICS(d) + atomic_xchg(e, 1.0f);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    a[2] = b[value] + d[value];
}
