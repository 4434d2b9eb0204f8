// One group for each row.
#define GROUP 128

__kernel void softmax(__global float *out, __global const float *in, int columns)
{
    __local float scratch[GROUP];
    int lid = get_local_id(0);
    in += get_group_id(0) * columns;
    out += get_group_id(0) * columns;

    float largest = -INFINITY;
    for (int i = lid; i < columns; i += GROUP)
        largest = fmax(largest, in[i]);
    scratch[lid] = largest;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = GROUP / 2; step > 0; step >>= 1) {
        if (lid < step)
            scratch[lid] = fmax(scratch[lid], scratch[lid + step]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    largest = scratch[0];
    barrier(CLK_LOCAL_MEM_FENCE);

    float sum = 0.0f;
    for (int i = lid; i < columns; i += GROUP) {
        float weight = exp(in[i] - largest);
        out[i] = weight;
        sum += weight;
    }
    scratch[lid] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = GROUP / 2; step > 0; step >>= 1) {
        if (lid < step)
            scratch[lid] += scratch[lid + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    float scale = 1.0f / scratch[0];
    for (int i = lid; i < columns; i += GROUP)
        out[i] *= scale;
}
