// Spheres under one distant light, with shadows.
typedef struct {
    float4 shape; // centre and radius
    float4 colour;
} Sphere;

typedef struct {
    float3 origin;
    float3 direction;
} Ray;

bool intersect(const Ray *ray, float4 shape, float *t)
{
    float3 to_centre = shape.xyz - ray->origin;
    float along = dot(to_centre, ray->direction);
    if (along < 0.0f)
        return false;
    float3 across = to_centre - along * ray->direction;
    float inside = shape.w * shape.w - dot(across, across);
    if (inside < 0.0f)
        return false;
    *t = along - sqrt(inside);
    return true;
}

__kernel void ray_tracer(__global float4 *image, __constant Sphere *spheres, int sphere_count, int side)
{
    int x = get_global_id(0), y = get_global_id(1);
    Ray ray;
    ray.origin = (float3)(0.0f);
    ray.direction = normalize((float3)((x + 0.5f) / side - 0.5f, (y + 0.5f) / side - 0.5f, 1.0f));

    float t, nearest = INFINITY;
    int hit = -1;
    for (int i = 0; i < sphere_count; i++) {
        if (intersect(&ray, spheres[i].shape, &t) && t < nearest) {
            nearest = t;
            hit = i;
        }
    }

    float3 colour = (float3)(0.25f, 0.5f, 0.75f);
    if (hit >= 0) {
        Ray shadow;
        shadow.origin = ray.origin + nearest * ray.direction;
        shadow.direction = (float3)(0.48f, 0.64f, -0.6f);
        float3 normal = normalize(shadow.origin - spheres[hit].shape.xyz);
        float light = fmax(dot(normal, shadow.direction), 0.0f);
        for (int i = 0; i < sphere_count; i++) {
            if (i != hit && intersect(&shadow, spheres[i].shape, &t)) {
                light = 0.0f;
                break;
            }
        }
        colour = spheres[hit].colour.xyz * (0.125f + 0.875f * light);
    }
    image[y * side + x] = (float4)(colour, 1.0f);
}
