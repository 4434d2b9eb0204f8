__kernel void lerp_float4(__global float4 *restrict out, __global const float4 *restrict from,
                          __global const float4 *restrict to, float t)
{
    size_t i = get_global_id(0);
    out[i] = (1.0f - t) * from[i] + t * to[i];
}
