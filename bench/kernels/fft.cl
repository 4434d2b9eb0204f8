// Each group transforms one signal, by Stockham's radix-2 steps between two local arrays.
#define POINTS 512
#define HALF (POINTS / 2)

static inline float2 multiply(float2 a, float2 b)
{
    return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

__kernel void fft(__global float2 *out, __global const float2 *in)
{
    __local float2 ping[POINTS], pong[POINTS];
    __local float2 *from = ping, *to = pong;
    uint lid = get_local_id(0);
    size_t base = get_group_id(0) * POINTS;
    from[lid] = in[base + lid];
    from[lid + HALF] = in[base + lid + HALF];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint span = 1; span < POINTS; span <<= 1) {
        uint k = lid & (span - 1);
        float angle = -M_PI_F * k / span;
        float2 even = from[lid];
        float2 odd = multiply(from[lid + HALF], (float2)(cos(angle), sin(angle)));
        to[2 * lid - k] = even + odd;
        to[2 * lid - k + span] = even - odd;
        barrier(CLK_LOCAL_MEM_FENCE);

        __local float2 *swap = from;
        from = to;
        to = swap;
    }
    out[base + lid] = from[lid];
    out[base + lid + HALF] = from[lid + HALF];
}
