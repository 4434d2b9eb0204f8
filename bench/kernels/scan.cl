// An exclusive prefix sum in three launches.
#define GROUP 256
#define BLOCK (2 * GROUP)

// Blelloch's scan of each block: up the tree, then down.
__kernel void scan_blocks(__global uint *out, __global uint *totals, __global const uint *in)
{
    __local uint tree[BLOCK];
    int lid = get_local_id(0);
    int base = get_group_id(0) * BLOCK;
    tree[lid] = in[base + lid];
    tree[lid + GROUP] = in[base + lid + GROUP];

    int stride = 1;
    for (int active = GROUP; active > 0; active >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < active)
            tree[stride * (2 * lid + 2) - 1] += tree[stride * (2 * lid + 1) - 1];
        stride <<= 1;
    }
    if (lid == 0) {
        totals[get_group_id(0)] = tree[BLOCK - 1];
        tree[BLOCK - 1] = 0;
    }
    for (int active = 1; active < BLOCK; active <<= 1) {
        stride >>= 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < active) {
            int left = stride * (2 * lid + 1) - 1, right = left + stride;
            uint value = tree[left];
            tree[left] = tree[right];
            tree[right] += value;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[base + lid] = tree[lid];
    out[base + lid + GROUP] = tree[lid + GROUP];
}

// One group scans the totals, a piece at a time, as Hillis and Steele do.
__kernel void scan_totals(__global uint *totals, uint count)
{
    __local uint sums[GROUP];
    uint lid = get_local_id(0);
    uint carry = 0;
    for (uint base = 0; base < count; base += GROUP) {
        uint own = base + lid < count ? totals[base + lid] : 0;
        sums[lid] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint distance = 1; distance < GROUP; distance *= 2) {
            uint before = lid >= distance ? sums[lid - distance] : 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            sums[lid] += before;
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (base + lid < count)
            totals[base + lid] = carry + sums[lid] - own;
        carry += sums[GROUP - 1];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

__kernel void add_totals(__global uint *out, __global const uint *totals)
{
    size_t i = get_global_id(0);
    out[i] += totals[i / BLOCK];
}
