__kernel void rgb_to_grey(__global uchar *grey, __global const uchar *rgb, uint width)
{
    uint i = get_global_id(1) * width + get_global_id(0);
    grey[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2] + 128) >> 8;
}
