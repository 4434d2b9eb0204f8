// Cases whose neighbouring work-items take different paths.
#include "cases.h"

#include <math.h>

// In float, with the kernel's roundings.
static uint32_t escape_time(float cx, float cy, uint32_t limit)
{
    float x = 0, y = 0;
    uint32_t count = 0;
    for (; count < limit && x * x + y * y <= 4; count++) {
        float next_x = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next_x;
    }
    return count;
}

static void mandelbrot(struct plan *plan)
{
    enum {
        LIMIT = 256
    };
    int side = scaled_side(plan, 512, 2, 16);
    float left = -2, top = -1.25f, step = 2.5f / (float)side;
    uint32_t *counts = expect_words(plan, (size_t)side * side);
    FOR_SHARED (plan, int, y, side) {
        for (int x = 0; x < side; x++)
            counts[y * side + x] = escape_time(left + (float)x * step, top + (float)y * step, LIMIT);
    }
    LAUNCH("mandelbrot", {side, side}, {16, 16},
           {BUFFER(counts), FLOAT(left), FLOAT(top), FLOAT(step), INT(LIMIT)});
}

static void collatz(struct plan *plan)
{
    size_t count = scaled(plan, 1 << 17, 64);
    uint32_t *steps = expect_words(plan, count);
    for (uint64_t start = 2; start <= count; start++) {
        // The rest of the way is known once the sequence falls below its start.
        uint64_t n = start;
        uint32_t taken = 0;
        for (; n >= start; taken++)
            n = n % 2 ? 3 * n + 1 : n / 2;
        steps[start - 1] = taken + steps[n - 1];
    }
    LAUNCH("collatz", {count}, {64}, {BUFFER(steps)});
}

enum {
    SPHERE_ROWS = 6,
    SPHERES = SPHERE_ROWS * SPHERE_ROWS
};

struct sphere {
    float centre[3], radius;
    float colour[4];
};

struct ray {
    double origin[3], direction[3];
    bool grazed; // passed so near an outline that float arithmetic may hit or miss
};

// In float, `inside` errs by about 2e-5 at this scene's distances. Outside this margin, its root, and with it
// the point that is hit, errs by under 3e-4.
static const double grazing_margin = 1e-3;

// The distance to the sphere, or infinity.
static double intersect(struct ray *ray, const struct sphere *sphere)
{
    double along = 0, squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        double to_centre = sphere->centre[axis] - ray->origin[axis];
        along += to_centre * ray->direction[axis];
        squared += to_centre * to_centre;
    }
    if (along < 0)
        return INFINITY;
    double inside = (double)sphere->radius * sphere->radius - (squared - along * along);
    ray->grazed |= fabs(inside) < grazing_margin;
    return inside < 0 ? INFINITY : along - sqrt(inside);
}

// Returns whether the colour is certain.
static bool trace(const struct sphere *spheres, double x, double y, float colour[3])
{
    double length = sqrt(x * x + y * y + 1), nearest = INFINITY;
    struct ray ray = {.direction = {x / length, y / length, 1 / length}};
    const struct sphere *hit = NULL;
    for (int i = 0; i < SPHERES; i++) {
        double t = intersect(&ray, &spheres[i]);
        if (t < nearest) {
            nearest = t;
            hit = &spheres[i];
        }
    }
    if (!hit) {
        for (int channel = 0; channel < 3; channel++)
            colour[channel] = 0.25f * (float)(channel + 1);
        return !ray.grazed;
    }

    struct ray shadow = {.direction = {0.48, 0.64, -0.6}};
    double light = 0;
    for (int axis = 0; axis < 3; axis++) {
        shadow.origin[axis] = nearest * ray.direction[axis];
        light += (shadow.origin[axis] - hit->centre[axis]) / hit->radius * shadow.direction[axis];
    }
    for (int i = 0; i < SPHERES && light > 0; i++) {
        if (&spheres[i] != hit && isfinite(intersect(&shadow, &spheres[i])))
            light = 0;
    }
    for (int channel = 0; channel < 3; channel++)
        colour[channel] = (float)(hit->colour[channel] * (0.125 + 0.875 * fmax(light, 0)));
    return !ray.grazed && !shadow.grazed;
}

static void ray_tracer(struct plan *plan)
{
    int side = scaled_side(plan, 320, 2, 8);
    struct sphere *spheres = plan_input(plan, SPHERES * sizeof *spheres);
    for (int i = 0; i < SPHERES; i++) {
        // On a grid, so that no two touch and the nearest is never in doubt.
        int column = i % SPHERE_ROWS, row = i / SPHERE_ROWS;
        spheres[i].centre[0] = 2.5f * (float)column - 6.25f;
        spheres[i].centre[1] = 2.5f * (float)row - 6.25f;
        spheres[i].centre[2] = random_float(plan, 12, 17);
        spheres[i].radius = random_float(plan, 0.8f, 1.2f);
        for (int channel = 0; channel < 3; channel++)
            spheres[i].colour[channel] = random_float(plan, 0.2f, 1);
    }

    // The error of the point that is hit, over the radius, bounds the normal's and so the colour's.
    float *image = expect_floats(plan, (size_t)side * side * 4, (struct tolerance){.absolute = 5e-4});
    FOR_SHARED (plan, int, y, side) {
        for (int x = 0; x < side; x++) {
            float *pixel = &image[((size_t)y * side + x) * 4];
            if (!trace(spheres, (x + 0.5) / side - 0.5, (y + 0.5) / side - 0.5, pixel))
                pixel[0] = pixel[1] = pixel[2] = NAN;
            pixel[3] = 1;
        }
    }
    LAUNCH("ray_tracer", {side, side}, {8, 8}, {BUFFER(image), BUFFER(spheres), INT(SPHERES), INT(side)});
}

const struct bench_case divergent_cases[] = {
    {"mandelbrot", "divergent loop, float", mandelbrot},
    {"collatz", "divergent loop, 64-bit integers", collatz},
    {"ray_tracer", "ray tracing", ray_tracer},
    {0},
};
