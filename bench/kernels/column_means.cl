__kernel void column_means(__global float *means, __global const float *matrix, int rows, int columns)
{
    int column = get_global_id(0);
    if (column >= columns)
        return;

    float sum = 0.0f;
    for (int row = 0; row < rows; row++)
        sum += matrix[row * columns + column];
    means[column] = sum / rows;
}
