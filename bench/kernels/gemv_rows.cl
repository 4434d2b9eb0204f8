__kernel void gemv_rows(__global float *y, __global const float *matrix, __global const float *x, uint rows,
                        uint columns)
{
    size_t row = get_global_id(0);
    if (row < rows) {
        __global const float *elements = matrix + row * columns;
        float sum = 0.0f;
        for (uint j = 0; j < columns; j++)
            sum += elements[j] * x[j];
        y[row] = sum;
    }
}
