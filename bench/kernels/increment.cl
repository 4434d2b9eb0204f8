__kernel void increment(__global uint *counters)
{
    counters[get_global_id(0)]++;
}
