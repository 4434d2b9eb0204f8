// The input has a halo of one cell on every side.
#define AT(x, y, z) in[((z) * (side + 2) + (y)) * (side + 2) + (x)]

__kernel void heat_3d(__global float *out, __global const float *in, float centre, float neighbour, uint side)
{
    size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    float around = AT(x, y + 1, z + 1) + AT(x + 2, y + 1, z + 1) + AT(x + 1, y, z + 1) +
                   AT(x + 1, y + 2, z + 1) + AT(x + 1, y + 1, z) + AT(x + 1, y + 1, z + 2);
    out[(z * side + y) * side + x] = centre * AT(x + 1, y + 1, z + 1) + neighbour * around;
}
