// Entries are stored slot by slot, so that neighbouring rows read neighbouring memory. Column -1 is padding.
__kernel void spmv_ell(__global float *y, __global const int *columns, __global const float *values,
                       __global const float *x, uint rows, uint slots)
{
    uint row = get_global_id(0);
    if (row >= rows)
        return;

    float sum = 0.0f;
    for (uint slot = 0; slot < slots; slot++) {
        int column = columns[slot * rows + row];
        if (column >= 0)
            sum += values[slot * rows + row] * x[column];
    }
    y[row] = sum;
}
