// A body is its position and, in w, its mass.
__kernel void nbody(__global float4 *accelerations, __global const float4 *bodies, __local float4 *tile,
                    float softening, int count)
{
    int lid = get_local_id(0), size = get_local_size(0);
    float4 own = bodies[get_global_id(0)];
    float3 sum = (float3)(0.0f);

    for (int base = 0; base < count; base += size) {
        tile[lid] = bodies[base + lid];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < size; j++) {
            float4 other = tile[j];
            float3 d = other.xyz - own.xyz;
            float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + softening);
            sum += d * (other.w * inverse * inverse * inverse);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    accelerations[get_global_id(0)] = (float4)(sum, 0.0f);
}
