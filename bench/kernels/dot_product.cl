__kernel void dot_product(__global float *sums, __global const float *a, __global const float *b,
                          __local float *scratch, int count)
{
    const size_t lid = get_local_id(0);
    float sum = 0.0f;
    for (size_t i = get_global_id(0); i < count; i += get_global_size(0))
        sum += a[i] * b[i];
    scratch[lid] = sum;

    for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < step)
            scratch[lid] += scratch[lid + step];
    }
    if (lid == 0)
        sums[get_group_id(0)] = scratch[0];
}
