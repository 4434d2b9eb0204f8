__kernel void alpha_blend(__global uchar4 *out, __global const uchar4 *front, __global const uchar4 *back,
                          int count)
{
    int i = get_global_id(0);
    if (i < count) {
        float4 over = convert_float4(front[i]), under = convert_float4(back[i]);
        out[i] = convert_uchar4_sat_rte(mix(under, over, over.w * (1.0f / 255.0f)));
    }
}
