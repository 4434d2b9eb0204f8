__constant sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;

__kernel void image_rotate(__write_only image2d_t out, __read_only image2d_t in, float sine, float cosine)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= get_image_width(out) || y >= get_image_height(out))
        return;

    float2 centre = 0.5f * convert_float2(get_image_dim(in));
    float2 arm = (float2)(x, y) + 0.5f - centre;
    float2 place = centre + (float2)(arm.x * cosine - arm.y * sine, arm.x * sine + arm.y * cosine);
    write_imagef(out, (int2)(x, y), read_imagef(in, sampler, place));
}
