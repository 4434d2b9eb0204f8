// Each work-item orders one pair. Steps that stay within a block run in local memory.
#define GROUP 256
#define BLOCK (2 * GROUP)

// Runs the steps within a block of the stages `first` to `last`; a stage is named by the length that it
// sorts.
__kernel void bitonic_local(__global uint *keys, uint first, uint last)
{
    __local uint block[BLOCK];
    uint lid = get_local_id(0);
    uint base = get_group_id(0) * BLOCK;
    block[lid] = keys[base + lid];
    block[lid + GROUP] = keys[base + lid + GROUP];

    for (uint length = first; length <= last; length <<= 1) {
        for (uint stride = min(length / 2, (uint)GROUP); stride > 0; stride >>= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint i = 2 * lid - (lid & (stride - 1));
            bool ascending = ((base + i) & length) == 0;
            uint a = block[i], b = block[i + stride];
            if ((a > b) == ascending) {
                block[i] = b;
                block[i + stride] = a;
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    keys[base + lid] = block[lid];
    keys[base + lid + GROUP] = block[lid + GROUP];
}

__kernel void bitonic_global(__global uint *keys, uint length, uint stride)
{
    uint pair = get_global_id(0);
    uint i = 2 * pair - (pair & (stride - 1));
    uint a = keys[i], b = keys[i + stride];
    bool ascending = (i & length) == 0;
    keys[i] = ascending ? min(a, b) : max(a, b);
    keys[i + stride] = ascending ? max(a, b) : min(a, b);
}
