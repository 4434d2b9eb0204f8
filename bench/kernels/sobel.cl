__kernel void sobel(__global uchar *out, __global const uchar *in, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;

    uint edge = 0;
    if (x > 0 && x < width - 1 && y > 0 && y < height - 1) {
        __global const uchar *p = in + y * width + x;
        int gx = p[-width + 1] + 2 * p[1] + p[width + 1] - p[-width - 1] - 2 * p[-1] - p[width - 1];
        int gy = p[width - 1] + 2 * p[width] + p[width + 1] - p[-width - 1] - 2 * p[-width] - p[-width + 1];
        edge = (abs(gx) + abs(gy)) / 2;
    }
    out[y * width + x] = convert_uchar_sat(edge);
}
