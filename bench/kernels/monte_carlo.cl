// Counts the points that fall in a quarter circle. Each point is a hash of its number, by Philox 2x32.
uint2 philox(uint2 counter, uint key)
{
    for (int i = 0; i < 10; i++) {
        counter = (uint2)(mul_hi(0xD256D193u, counter.x) ^ key ^ counter.y, 0xD256D193u * counter.x);
        key += 0x9E3779B9u;
    }
    return counter;
}

__kernel void monte_carlo(__global uint *hits, uint seed, uint samples)
{
    uint gid = get_global_id(0);
    uint inside = 0;
    for (uint i = 0; i < samples; i++) {
        uint2 point = philox((uint2)(gid, i), seed) >> 17;
        if (point.x * point.x + point.y * point.y < 1u << 30)
            inside++;
    }
    hits[gid] = inside;
}
