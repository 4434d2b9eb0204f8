// The index of the first element that is not less than each key.
__kernel void binary_search(__global uint *positions, __global const uint *sorted, __global const uint *keys,
                            uint length)
{
    size_t i = get_global_id(0);
    uint key = keys[i];
    uint low = 0, high = length;
    while (low < high) {
        uint middle = low + (high - low) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    positions[i] = low;
}
