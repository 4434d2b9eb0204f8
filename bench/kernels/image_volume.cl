__constant sampler_t sampler = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

// The mean density along rays that fan out through a volume, as in a radiograph.
__kernel void image_volume(__global float *out, __read_only image3d_t volume, int side, int steps)
{
    int x = get_global_id(0), y = get_global_id(1);
    float2 slope = ((float2)(x, y) + 0.5f) / side - 0.5f;
    float sum = 0.0f;
    for (int i = 0; i < steps; i++) {
        float depth = (i + 0.5f) / steps;
        float2 across = 0.5f + slope * (0.6f + 0.5f * depth);
        sum += read_imagef(volume, sampler, (float4)(across, depth, 0.0f)).x;
    }
    out[y * side + x] = sum / steps;
}
