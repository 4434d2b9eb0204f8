#define GROUP 256
#define TAPS 33

// The input is TAPS - 1 samples longer than the output.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
fir_tiled(__global float *out, __global const float *in, __constant float *taps)
{
    __local float window[GROUP + TAPS - 1];
    uint lid = get_local_id(0), gid = get_global_id(0);

    window[lid] = in[gid];
    if (lid < TAPS - 1)
        window[GROUP + lid] = in[gid + GROUP];
    barrier(CLK_LOCAL_MEM_FENCE);

    float sum = 0.0f;
#pragma unroll
    for (uint k = 0; k < TAPS; k++)
        sum += taps[k] * window[lid + k];
    out[gid] = sum;
}
