__kernel void reduce_tree(__global float *sums, __global const float *in, __local float *scratch, uint count)
{
    uint lid = get_local_id(0), gid = get_global_id(0);
    scratch[lid] = gid < count ? in[gid] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint step = get_local_size(0) / 2; step > 0; step >>= 1) {
        if (lid < step)
            scratch[lid] += scratch[lid + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lid == 0)
        sums[get_group_id(0)] = scratch[0];
}
