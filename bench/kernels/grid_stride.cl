// Leaky ReLU, on a grid much smaller than the data.
__kernel void grid_stride(__global float *out, __global const float *in, float slope, uint count)
{
    for (uint i = get_global_id(0); i < count; i += get_global_size(0)) {
        float value = in[i];
        out[i] = value > 0.0f ? value : slope * value;
    }
}
