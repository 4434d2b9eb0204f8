// Images of 8-bit pixels in buffers. All results are exact.
#include "cases.h"

#include <stdlib.h>

static void alpha_blend(struct plan *plan)
{
    int count = scaled(plan, 1920 * 1080, 1);
    size_t size = 4 * (size_t)count;
    uint8_t *front = random_bytes(plan, size);
    uint8_t *back = random_bytes(plan, size);
    uint8_t *out = expect_bytes(plan, size);
    // A whole number over 255 is at least 1/510 from a tie, and float errs by far less.
    FOR_SHARED (plan, size_t, i, size) {
        int alpha = front[i | 3];
        out[i] = (uint8_t)((front[i] * alpha + back[i] * (255 - alpha) + 127) / 255);
    }
    LAUNCH("alpha_blend", {count}, {256}, {BUFFER(out), BUFFER(front), BUFFER(back), INT(count)});
}

static void rgb_to_grey(struct plan *plan)
{
    int width = scaled_side(plan, 3840, 2, 16), height = scaled_side(plan, 2160, 2, 8);
    size_t count = (size_t)width * height;
    uint8_t *rgb = random_bytes(plan, 3 * count);
    uint8_t *grey = expect_bytes(plan, count);
    for (size_t i = 0; i < count; i++)
        grey[i] = (uint8_t)((77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2] + 128) / 256);
    LAUNCH("rgb_to_grey", {width, height}, {0}, {BUFFER(grey), BUFFER(rgb), INT(width)});
}

static void sobel(struct plan *plan)
{
    int width = scaled_side(plan, 1920, 2, 1), height = scaled_side(plan, 1080, 2, 1);
    uint8_t *in = random_bytes(plan, (size_t)width * height);
    uint8_t *out = expect_bytes(plan, (size_t)width * height);
    for (int y = 1; y < height - 1; y++) {
        for (int x = 1; x < width - 1; x++) {
            int i = y * width + x, gx = 0, gy = 0;
            for (int side = -1; side <= 1; side++) {
                int weight = side ? 1 : 2;
                gx += weight * (in[i + side * width + 1] - in[i + side * width - 1]);
                gy += weight * (in[i + width + side] - in[i - width + side]);
            }
            int edge = (abs(gx) + abs(gy)) / 2;
            out[i] = (uint8_t)(edge < 255 ? edge : 255);
        }
    }
    LAUNCH("sobel", {width, height}, {16, 16}, {BUFFER(out), BUFFER(in), INT(width), INT(height)});
}

const struct bench_case pixel_cases[] = {
    {"alpha_blend", "8-bit pixels, uchar4 through float4", alpha_blend},
    {"rgb_to_grey", "8-bit pixels, packed RGB", rgb_to_grey},
    {"sobel", "8-bit pixels, stencil", sobel},
    {0},
};
