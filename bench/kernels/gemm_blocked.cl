// A group of 16 by 16 computes a tile of 64 by 64; each work-item keeps 4 by 4 sums in registers.
#define GROUP 16
#define WORK 4
#define TILE (GROUP * WORK)
#define DEPTH 16

__kernel __attribute__((reqd_work_group_size(GROUP, GROUP, 1))) void
gemm_blocked(__global float *restrict c, __global const float *restrict a, __global const float *restrict b,
             int n)
{
    __local float a_tile[TILE][DEPTH + 1];
    __local float b_tile[DEPTH][TILE];
    const int tx = get_local_id(0), ty = get_local_id(1);
    const int first_column = get_group_id(0) * TILE, first_row = get_group_id(1) * TILE;

    float sums[WORK][WORK];
    for (int i = 0; i < WORK; i++)
        for (int j = 0; j < WORK; j++)
            sums[i][j] = 0.0f;

    for (int base = 0; base < n; base += DEPTH) {
        for (int i = 0; i < WORK; i++) {
            a_tile[ty + i * GROUP][tx] = a[(first_row + ty + i * GROUP) * n + base + tx];
            b_tile[ty][tx + i * GROUP] = b[(base + ty) * n + first_column + tx + i * GROUP];
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        for (int k = 0; k < DEPTH; k++) {
            float b_values[WORK];
#pragma unroll
            for (int j = 0; j < WORK; j++)
                b_values[j] = b_tile[k][tx + j * GROUP];
#pragma unroll
            for (int i = 0; i < WORK; i++) {
                float a_value = a_tile[ty + i * GROUP][k];
#pragma unroll
                for (int j = 0; j < WORK; j++)
                    sums[i][j] += a_value * b_values[j];
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    for (int i = 0; i < WORK; i++)
        for (int j = 0; j < WORK; j++)
            c[(first_row + ty + i * GROUP) * n + first_column + tx + j * GROUP] = sums[i][j];
}
