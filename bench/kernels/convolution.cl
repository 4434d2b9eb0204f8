__kernel void convolution(__global float *out, __global const float *in, __constant float *filter, int width,
                          int height, int radius)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < height) {
        float sum = 0.0f;
        int tap = 0;
        for (int dy = -radius; dy <= radius; dy++) {
            int row = clamp(y + dy, 0, height - 1);
            for (int dx = -radius; dx <= radius; dx++) {
                int column = clamp(x + dx, 0, width - 1);
                sum += filter[tap++] * in[row * width + column];
            }
        }
        out[y * width + x] = sum;
    }
}
