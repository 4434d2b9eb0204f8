// Cases that do little but move memory.
#include "cases.h"

static void saxpy(struct plan *plan)
{
    int count = scaled(plan, 4200000, 1);
    float a = 1.7f;
    float *x = random_floats(plan, count, 0, 1);
    float *y = random_floats(plan, count, 0, 1);
    float *z = expect_floats(plan, count, roundings(2));
    for (int i = 0; i < count; i++)
        z[i] = (float)((double)a * x[i] + y[i]);
    LAUNCH("saxpy", {count}, {256}, {BUFFER(z), BUFFER(x), BUFFER(y), FLOAT(a), INT(count)});
}

static void lerp_float4(struct plan *plan)
{
    size_t vectors = scaled(plan, 1 << 20, 1024), count = 4 * vectors;
    float t = 0.3f;
    float *from = random_floats(plan, count, 0, 1);
    float *to = random_floats(plan, count, 0, 1);
    float *out = expect_floats(plan, count, roundings(3));
    for (size_t i = 0; i < count; i++)
        out[i] = (float)((1.0 - t) * from[i] + (double)t * to[i]);
    LAUNCH("lerp_float4", {vectors}, {0}, {BUFFER(out), BUFFER(from), BUFFER(to), FLOAT(t)});
}

static void particles(struct plan *plan)
{
    enum {
        X,
        Y,
        Z,
        VX,
        VY,
        VZ,
        MASS,
        FIELDS
    };
    int count = scaled(plan, 600000, 1);
    float force = 9.8f, dt = 0.01f;
    float *current = random_floats(plan, (size_t)count * FIELDS, 1, 2);
    // The longest chain, for y, is a division and four other operations.
    float *next = expect_floats(plan, (size_t)count * FIELDS, roundings(5 + 4));
    for (size_t i = 0; i < (size_t)count; i++) {
        const float *from = &current[i * FIELDS];
        float *to = &next[i * FIELDS];
        double velocity[3] = {from[VX], from[VY] + (double)force / from[MASS] * dt, from[VZ]};
        for (int axis = 0; axis < 3; axis++) {
            to[X + axis] = (float)(from[X + axis] + velocity[axis] * dt);
            to[VX + axis] = (float)velocity[axis];
        }
        to[MASS] = from[MASS];
    }
    LAUNCH("particles", {count}, {128}, {BUFFER(next), BUFFER(current), FLOAT(force), FLOAT(dt), INT(count)});
}

static void transpose(struct plan *plan)
{
    int width = scaled_side(plan, 2000, 2, 1), height = scaled_side(plan, 1500, 2, 1);
    float *in = random_floats(plan, (size_t)width * height, 0, 1);
    float *out = expect_floats(plan, (size_t)width * height, (struct tolerance){0});
    for (int x = 0; x < width; x++) {
        for (int y = 0; y < height; y++)
            out[x * height + y] = in[y * width + x];
    }
    LAUNCH("transpose", {width, height}, {16, 16}, {BUFFER(out), BUFFER(in), INT(width), INT(height)});
}

static void grid_stride(struct plan *plan)
{
    int count = scaled(plan, 2000000, 1), items = scaled(plan, 32768, 256);
    float slope = 0.01f;
    float *in = random_floats(plan, count, -1, 1);
    // A single correctly rounded product is the same everywhere.
    float *out = expect_floats(plan, count, (struct tolerance){0});
    for (int i = 0; i < count; i++)
        out[i] = in[i] > 0 ? in[i] : slope * in[i];
    LAUNCH("grid_stride", {items}, {256}, {BUFFER(out), BUFFER(in), FLOAT(slope), INT(count)});
}

const struct bench_case streaming_cases[] = {
    {"saxpy", "streaming", saxpy},
    {"lerp_float4", "streaming, float4", lerp_float4},
    {"particles", "streaming, array of structs", particles},
    {"transpose", "streaming through local tiles", transpose},
    {"grid_stride", "grid-stride loop", grid_stride},
    {0},
};
