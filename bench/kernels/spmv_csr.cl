__kernel void spmv_csr(__global float *y, __global const int *row_starts, __global const int *columns,
                       __global const float *values, __global const float *x, int rows)
{
    int row = get_global_id(0);
    if (row < rows) {
        float sum = 0.0f;
        int end = row_starts[row + 1];
        for (int j = row_starts[row]; j < end; j++)
            sum += values[j] * x[columns[j]];
        y[row] = sum;
    }
}
