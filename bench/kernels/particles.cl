typedef struct {
    float x, y, z;
    float vx, vy, vz;
    float mass;
} Particle;

__kernel void particles(__global Particle *next, __global const Particle *current, float force, float dt,
                        uint count)
{
    uint i = get_global_id(0);
    if (i >= count)
        return;

    Particle p = current[i];
    p.vy += force / p.mass * dt;
    p.x += p.vx * dt;
    p.y += p.vy * dt;
    p.z += p.vz * dt;
    next[i] = p;
}
