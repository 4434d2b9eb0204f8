// Image objects, read through samplers.
//
// OpenCL leaves the precision of linear filtering open, and GPUs keep 8 bits of each fraction. The inputs
// that are filtered are smooth, so that this costs little.
#include "cases.h"

#include <math.h>

static size_t pixel_count(struct image image)
{
    return image.width * image.height * image.depth;
}

// From 0 to 1. Neighbours along any axis differ by under 1/8.
static double waves(struct image image, size_t pixel, int channel)
{
    size_t x = pixel % image.width, y = pixel / image.width % image.height;
    size_t z = pixel / image.width / image.height;
    return 0.5 + 0.25 * sin(0.23 * (double)x + 0.05 * (double)y + channel) +
           0.25 * sin(0.19 * (double)y - 0.17 * (double)z + 2 * channel);
}

static uint8_t *wave_bytes(struct plan *plan, struct image image, int channels)
{
    uint8_t *bytes = plan_input(plan, pixel_count(image) * channels);
    FOR_SHARED (plan, size_t, i, pixel_count(image) * channels)
        bytes[i] = (uint8_t)lrint(255 * waves(image, i / channels, (int)(i % channels)));
    return bytes;
}

static size_t clamp_index(double index, size_t size)
{
    return index < 0 ? 0 : index < (double)size ? (size_t)index : size - 1;
}

// Bytes are clamped to the edge; floats have a border of 0.
static double fetch(struct image image, const void *data, double x, double y, double z, int channel)
{
    size_t column = clamp_index(x, image.width), row = clamp_index(y, image.height);
    size_t pixel = (clamp_index(z, image.depth) * image.height + row) * image.width + column;
    if (image.pixel == PIXEL_GREY_FLOAT)
        return (double)column == x && (double)row == y ? ((const float *)data)[pixel] : 0;
    return ((const uint8_t *)data)[image.pixel == PIXEL_RGBA_BYTES ? 4 * pixel + channel : pixel];
}

static double filter(struct image image, const void *data, const double place[3], int channel)
{
    double low[3], weights[3][2], sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = floor(place[axis] - 0.5);
        weights[axis][1] = place[axis] - 0.5 - low[axis];
        weights[axis][0] = 1 - weights[axis][1];
    }
    for (int corner = 0; corner < (image.depth > 1 ? 8 : 4); corner++) {
        int x = corner & 1, y = corner >> 1 & 1, z = corner >> 2;
        sum += weights[0][x] * weights[1][y] * (image.depth > 1 ? weights[2][z] : 1) *
               fetch(image, data, low[0] + x, low[1] + y, low[2] + z, channel);
    }
    return sum;
}

static void image_blur(struct plan *plan)
{
    enum {
        RADIUS = 2,
        SIDE = 2 * RADIUS + 1
    };
    static const int binomials[SIDE] = {1, 4, 6, 4, 1};
    int width = scaled_side(plan, 960, 2, 1), height = scaled_side(plan, 540, 2, 1);
    struct image image = {PIXEL_RGBA_BYTES, width, height, 1};
    uint8_t *in = random_bytes(plan, 4 * pixel_count(image));
    float (*weights)[SIDE] = plan_input(plan, SIDE * sizeof *weights);
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++)
            weights[row][column] = (float)(binomials[row] * binomials[column]) / 256;
    }
    // A write may err by 0.6 of a step.
    uint8_t *out = expect_bytes_within(plan, 4 * pixel_count(image), 1);
    FOR_SHARED (plan, size_t, i, 4 * pixel_count(image)) {
        int x = (int)(i / 4 % width), y = (int)(i / 4 / width);
        double sum = 0;
        for (int down = 0; down < SIDE; down++) {
            for (int right = 0; right < SIDE; right++)
                sum += weights[down][right] *
                       fetch(image, in, x + right - RADIUS, y + down - RADIUS, 0, (int)(i % 4));
        }
        out[i] = (uint8_t)lrint(sum);
    }
    LAUNCH("image_blur", {width, height}, {16, 16},
           {IMAGE(out, image), IMAGE(in, image), BUFFER(weights), INT(RADIUS)});
}

static void image_resize(struct plan *plan)
{
    int width = scaled_side(plan, 1280, 2, 16), height = scaled_side(plan, 720, 2, 8);
    struct image large = {PIXEL_RGBA_BYTES, width, height, 1};
    struct image small = {PIXEL_RGBA_BYTES, large.width / 8 * 5, large.height / 8 * 5, 1};
    uint8_t *in = wave_bytes(plan, small, 4);
    // The two fractions cost a quarter of a step, and the write 0.6.
    uint8_t *out = expect_bytes_within(plan, 4 * pixel_count(large), 1);
    FOR_SHARED (plan, size_t, i, 4 * pixel_count(large)) {
        int x = (int)(i / 4 % width), y = (int)(i / 4 / width);
        double place[3] = {(x + 0.5) * 5 / 8, (y + 0.5) * 5 / 8};
        out[i] = (uint8_t)lrint(filter(small, in, place, (int)(i % 4)));
    }
    LAUNCH("image_resize", {width, height}, {0}, {IMAGE(out, large), IMAGE(in, small)});
}

static void image_rotate(struct plan *plan)
{
    int side = scaled_side(plan, 1200, 2, 1);
    float sine = sinf(0.4f), cosine = cosf(0.4f);
    struct image image = {PIXEL_GREY_FLOAT, side, side, 1};
    float *in = plan_input(plan, pixel_count(image) * sizeof *in);
    FOR_SHARED (plan, size_t, i, pixel_count(image))
        in[i] = (float)waves(image, i, 0);
    // At the border neighbours differ by up to 1. Each of two coordinates loses its fraction's ninth bit, and
    // has three roundings.
    struct tolerance tolerance = {.absolute = 2 * (0x1p-8 + side * roundings(3).relative)};
    float *out = expect_floats(plan, pixel_count(image), tolerance);
    FOR_SHARED (plan, int, y, side) {
        for (int x = 0; x < side; x++) {
            double centre = side / 2.0, right = x + 0.5 - centre, down = y + 0.5 - centre;
            double place[3] = {centre + right * cosine - down * sine, centre + right * sine + down * cosine};
            out[(size_t)y * side + x] = (float)filter(image, in, place, 0);
        }
    }
    LAUNCH("image_rotate", {side, side}, {16, 16},
           {IMAGE(out, image), IMAGE(in, image), FLOAT(sine), FLOAT(cosine)});
}

static void image_volume(struct plan *plan)
{
    enum {
        EDGE = 96,
        STEPS = 48
    };
    int side = scaled_side(plan, 128, 2, 8);
    struct image volume = {PIXEL_GREY_BYTE, EDGE, EDGE, EDGE};
    uint8_t *in = wave_bytes(plan, volume, 1);
    // Three fractions, each of a difference under 1/8.
    float *out = expect_floats(plan, (size_t)side * side, (struct tolerance){.absolute = 3 * 0x1p-8 / 8});
    FOR_SHARED (plan, int, y, side) {
        for (int x = 0; x < side; x++) {
            double sum = 0;
            for (int i = 0; i < STEPS; i++) {
                double depth = (i + 0.5) / STEPS, spread = 0.6 + 0.5 * depth;
                double place[3] = {EDGE * (0.5 + ((x + 0.5) / side - 0.5) * spread),
                                   EDGE * (0.5 + ((y + 0.5) / side - 0.5) * spread), EDGE * depth};
                sum += filter(volume, in, place, 0) / 255;
            }
            out[(size_t)y * side + x] = (float)(sum / STEPS);
        }
    }
    LAUNCH("image_volume", {side, side}, {8, 8}, {BUFFER(out), IMAGE(in, volume), INT(side), INT(STEPS)});
}

const struct bench_case image_cases[] = {
    {"image_blur", "image, 5 x 5 filter", image_blur},
    {"image_resize", "image, bilinear", image_resize},
    {"image_rotate", "image, bilinear with a border", image_rotate},
    {"image_volume", "3D image, trilinear", image_volume},
    {0},
};
