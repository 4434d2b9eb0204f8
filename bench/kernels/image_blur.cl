__constant sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

__kernel void image_blur(__write_only image2d_t out, __read_only image2d_t in, __constant float *weights,
                         int radius)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    if (at.x >= get_image_width(out) || at.y >= get_image_height(out))
        return;

    float4 sum = 0.0f;
    int tap = 0;
    for (int y = -radius; y <= radius; y++) {
        for (int x = -radius; x <= radius; x++)
            sum += weights[tap++] * read_imagef(in, sampler, at + (int2)(x, y));
    }
    write_imagef(out, at, sum);
}
