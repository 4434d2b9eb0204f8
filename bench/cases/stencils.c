// Stencils and convolutions. All data are positive, so no sum cancels.
#include "cases.h"

static void jacobi_2d(struct plan *plan)
{
    int width = scaled_side(plan, 2050, 2, 1), height = scaled_side(plan, 1900, 2, 1);
    float *in = random_floats(plan, (size_t)width * height, 0, 1);
    float *out = expect_floats(plan, (size_t)width * height, roundings(5));
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            int i = y * width + x;
            if (x == 0 || y == 0 || x == width - 1 || y == height - 1)
                out[i] = in[i];
            else
                out[i] =
                    (float)(0.2f * ((double)in[i] + in[i - 1] + in[i + 1] + in[i - width] + in[i + width]));
        }
    }
    LAUNCH("jacobi_2d", {width, height}, {32, 8}, {BUFFER(out), BUFFER(in), INT(width), INT(height)});
}

static void heat_3d(struct plan *plan)
{
    int side = scaled_side(plan, 160, 3, 16);
    size_t row = side + 2, slice = row * row;
    float centre = 0.4f, neighbour = 0.1f;
    float *in = random_floats(plan, slice * row, 0, 1);
    float *out = expect_floats(plan, (size_t)side * side * side, roundings(7));
    float *next = out;
    for (int z = 1; z <= side; z++) {
        for (int y = 1; y <= side; y++) {
            for (int x = 1; x <= side; x++) {
                size_t i = z * slice + y * row + x;
                double around =
                    (double)in[i - 1] + in[i + 1] + in[i - row] + in[i + row] + in[i - slice] + in[i + slice];
                *next++ = (float)((double)centre * in[i] + neighbour * around);
            }
        }
    }
    LAUNCH("heat_3d", {side, side, side}, {0},
           {BUFFER(out), BUFFER(in), FLOAT(centre), FLOAT(neighbour), INT(side)});
}

static int clamp_index(int index, int count)
{
    if (index < 0)
        return 0;
    return index < count ? index : count - 1;
}

static void convolution(struct plan *plan)
{
    enum {
        RADIUS = 3,
        SPAN = 2 * RADIUS + 1,
        TAPS = SPAN * SPAN
    };
    int width = scaled_side(plan, 800, 2, 1), height = scaled_side(plan, 600, 2, 1);
    float *in = random_floats(plan, (size_t)width * height, 0, 1);
    float *filter = random_floats(plan, TAPS, 0.01f, 0.03f);
    float *out = expect_floats(plan, (size_t)width * height, roundings(TAPS));
    FOR_SHARED (plan, int, y, height) {
        for (int x = 0; x < width; x++) {
            double sum = 0;
            for (int j = 0; j < SPAN; j++) {
                int row = clamp_index(y + j - RADIUS, height);
                for (int i = 0; i < SPAN; i++)
                    sum +=
                        (double)filter[j * SPAN + i] * in[row * width + clamp_index(x + i - RADIUS, width)];
            }
            out[y * width + x] = (float)sum;
        }
    }
    LAUNCH("convolution", {width, height}, {16, 16},
           {BUFFER(out), BUFFER(in), BUFFER(filter), INT(width), INT(height), INT(RADIUS)});
}

static void fir_tiled(struct plan *plan)
{
    enum {
        GROUP = 256,
        TAPS = 33
    };
    int count = scaled(plan, 1 << 20, GROUP);
    float *in = random_floats(plan, count + TAPS - 1, 0, 1);
    float *taps = random_floats(plan, TAPS, 0.01f, 0.05f);
    float *out = expect_floats(plan, count, roundings(TAPS));
    FOR_SHARED (plan, int, i, count) {
        double sum = 0;
        for (int k = 0; k < TAPS; k++)
            sum += (double)taps[k] * in[i + k];
        out[i] = (float)sum;
    }
    LAUNCH("fir_tiled", {count}, {GROUP}, {BUFFER(out), BUFFER(in), BUFFER(taps)});
}

const struct bench_case stencil_cases[] = {
    {"jacobi_2d", "5-point stencil", jacobi_2d},
    {"heat_3d", "7-point stencil", heat_3d},
    {"convolution", "7 by 7 convolution", convolution},
    {"fir_tiled", "convolution from a local tile", fir_tiled},
    {0},
};
