// Kernels read and write every format that the device lists, and agree with the specification's conversions.

#include "harness/harness.h"

#include <math.h>
#include <string.h>

enum {
    WIDTH = 67,
    HEIGHT = 4,
    PIXELS = WIDTH * HEIGHT,
    // The range is larger than the image, as when a program rounds it up.
    RANGE_WIDTH = WIDTH + 2,
    RANGE_HEIGHT = HEIGHT + 1,
};

enum kind {
    UNORM,
    SNORM,
    REAL,
    SIGNED,
    UNSIGNED,
};

static const char source[] =
    "#define AT (int2)(get_global_id(0), get_global_id(1))\n"
    "#define COLOUR colours[AT.y * get_global_size(0) + AT.x]\n"
    "constant sampler_t bordered = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;\n"
    "kernel void read(read_only image2d_t image, global uint4 *colours, int kind) {\n"
    "    COLOUR = kind == 4 ? read_imageui(image, bordered, AT) :\n"
    "             kind == 3 ? as_uint4(read_imagei(image, bordered, AT)) :\n"
    "                         as_uint4(read_imagef(image, bordered, AT));\n"
    "}\n"
    "kernel void write(write_only image2d_t image, global uint4 *colours, int kind) {\n"
    "    if (AT.x >= get_image_width(image) || AT.y >= get_image_height(image)) return;\n"
    "    if (kind == 4) write_imageui(image, AT, COLOUR);\n"
    "    else if (kind == 3) write_imagei(image, AT, as_int4(COLOUR));\n"
    "    else write_imagef(image, AT, as_float4(COLOUR));\n"
    "}\n";

union component {
    cl_float real;
    cl_int integer;
    cl_uint natural;
};

// From the lowest bits up. `name` is a component, or L or I for several.
struct channel {
    char name;
    unsigned bits;
};

struct format {
    enum kind kind;
    bool srgb;
    size_t bytes;
    struct channel channels[5];
};

static struct format describe(cl_image_format format)
{
    static const char *const orders[] = {
        [0] = "r",
        [CL_A - CL_R] = "a",
        [CL_RG - CL_R] = "rg",
        [CL_RA - CL_R] = "ra",
        [CL_RGBA - CL_R] = "rgba",
        [CL_BGRA - CL_R] = "bgra",
        [CL_ARGB - CL_R] = "argb",
        [CL_INTENSITY - CL_R] = "I",
        [CL_LUMINANCE - CL_R] = "L",
        [CL_sRGBA - CL_R] = "rgba",
        [CL_sBGRA - CL_R] = "bgra",
        [CL_ABGR - CL_R] = "abgr",
    };
    static const unsigned types[][3] = {
        {CL_UNORM_INT8, UNORM, 8},       {CL_UNORM_INT16, UNORM, 16},       {CL_SNORM_INT8, SNORM, 8},
        {CL_SNORM_INT16, SNORM, 16},     {CL_HALF_FLOAT, REAL, 16},         {CL_FLOAT, REAL, 32},
        {CL_SIGNED_INT8, SIGNED, 8},     {CL_SIGNED_INT16, SIGNED, 16},     {CL_SIGNED_INT32, SIGNED, 32},
        {CL_UNSIGNED_INT8, UNSIGNED, 8}, {CL_UNSIGNED_INT16, UNSIGNED, 16}, {CL_UNSIGNED_INT32, UNSIGNED, 32},
    };
    switch (format.image_channel_data_type) {
    case CL_UNORM_SHORT_565:
        return (struct format){UNORM, false, 2, {{'b', 5}, {'g', 6}, {'r', 5}}};
    case CL_UNORM_SHORT_555:
        return (struct format){UNORM, false, 2, {{'b', 5}, {'g', 5}, {'r', 5}}};
    case CL_UNORM_INT_101010:
        return (struct format){UNORM, false, 4, {{'b', 10}, {'g', 10}, {'r', 10}}};
    }
    cl_channel_order order = format.image_channel_order;
    struct format result = {.srgb = order == CL_sRGBA || order == CL_sBGRA};
    const char *names = orders[order - CL_R];
    for (size_t i = 0; i < sizeof types / sizeof types[0]; i++) {
        for (size_t j = 0; types[i][0] == format.image_channel_data_type && names && names[j]; j++) {
            result.kind = types[i][1];
            result.channels[j] = (struct channel){names[j], types[i][2]};
            result.bytes += types[i][2] / 8;
        }
    }
    assert_int_not_equal(result.bytes, 0);
    return result;
}

static double decode_half(unsigned bits)
{
    int exponent = bits >> 10 & 31;
    double size = exponent ? ldexp(1024 + (bits & 1023), exponent - 25) : ldexp(bits & 1023, -24);
    if (exponent == 31)
        size = bits & 1023 ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

static double decode_channel(const struct format *format, struct channel channel, cl_uint bits)
{
    double range = ldexp(1, (int)channel.bits);
    double with_sign = bits < range / 2 ? bits : bits - range;
    double unit = bits / (range - 1);
    switch (format->kind) {
    case UNORM:
        if (!format->srgb || channel.name == 'a')
            return unit;
        return unit <= 0.04045 ? unit / 12.92 : pow((unit + 0.055) / 1.055, 2.4);
    case SNORM:
        return fmax(with_sign / ((range / 2) - 1), -1);
    case REAL:
        return channel.bits == 16 ? decode_half(bits) : (union component){.natural = bits}.real;
    case SIGNED:
        return with_sign;
    default:
        return bits;
    }
}

static void decode(const struct format *format, const unsigned char *pixel, double colour[4])
{
    unsigned __int128 bits = 0;
    memcpy(&bits, pixel, format->bytes);
    memcpy(colour, (double[]){0, 0, 0, 1}, 4 * sizeof(double));
    for (const struct channel *channel = format->channels; channel->name; bits >>= channel++->bits) {
        for (int i = 0; i < 4; i++) {
            if (channel->name == "rgba"[i] || channel->name == 'I' || (channel->name == 'L' && i < 3))
                colour[i] = decode_channel(format, *channel, bits & ((1UL << channel->bits) - 1));
        }
    }
}

static double value_of(const struct format *format, union component component)
{
    if (format->kind == SIGNED)
        return component.integer;
    return format->kind == UNSIGNED ? component.natural : (double)component.real;
}

static cl_uint next_random(void)
{
    static cl_ulong state = 1;
    state = (state * 6364136223846793005) + 1442695040888963407;
    return state >> 32;
}

typedef union component colour_grid[RANGE_HEIGHT][RANGE_WIDTH][4];

// Runs the kernel on an image of `pixels`, and reads back both these and the colours.
static void run(struct harness *cl, cl_kernel kernel, cl_image_format format, cl_mem_flags flags,
                void *pixels, colour_grid colours)
{
    cl_int status;
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, WIDTH, HEIGHT};
    cl_mem image = clCreateImage(cl->context, flags | CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, &status);
    assert_cl_success(status);
    cl_mem buffer = harness_buffer(cl, sizeof(colour_grid), colours);
    harness_set_buffer(kernel, 0, image);
    harness_set_buffer(kernel, 1, buffer);
    harness_set_value(kernel, 2, cl_int, describe(format).kind);
    harness_launch(cl, kernel, 2, (size_t[]){RANGE_WIDTH, RANGE_HEIGHT}, NULL);
    harness_read(cl, buffer, sizeof(colour_grid), colours);
    assert_cl_success(clEnqueueReadImage(cl->queue, image, CL_TRUE, (size_t[3]){0},
                                         (size_t[]){WIDTH, HEIGHT, 1}, 0, 0, pixels, 0, NULL, NULL));
    clReleaseMemObject(image);
}

static void expect_near(cl_image_format format, double actual, double expected, double tolerance)
{
    if (actual != expected && !(isnan(actual) && isnan(expected)) && !(fabs(actual - expected) <= tolerance))
        fail_msg("order %#x, type %#x: %a is not %a", format.image_channel_order,
                 format.image_channel_data_type, actual, expected);
}

static void check_read(struct harness *cl, cl_kernel kernel, cl_image_format name)
{
    struct format format = describe(name);
    unsigned char pixels[PIXELS * 16];
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = i < 256 * format.bytes ? (i / format.bytes) + (i % format.bytes * 85) : next_random();
    memset(pixels + (256 * format.bytes), 0xff, format.bytes);
    colour_grid colours = {0};
    run(cl, kernel, name, CL_MEM_READ_ONLY, pixels, colours);
    for (size_t i = 0; i < RANGE_WIDTH * RANGE_HEIGHT; i++) {
        size_t x = i % RANGE_WIDTH;
        size_t y = i / RANGE_WIDTH;
        double expected[4];
        decode(&format,
               x < WIDTH && y < HEIGHT ? pixels + (((y * WIDTH) + x) * format.bytes) : (cl_uchar[16]){0},
               expected);
        for (int c = 0; c < 4; c++) {
            // 1.5 ulp; for sRGB, far under the half step of 8 bits that is allowed.
            bool exact = format.kind > SNORM || fabs(expected[c]) == 1 || expected[c] == 0;
            double tolerance = exact ? 0 : ldexp(format.srgb ? 32 : 1.5, ilogb(expected[c]) - 23);
            expect_near(name, value_of(&format, colours[y][x][c]), expected[c], tolerance);
        }
    }
}

// The value of the channel that is closest to `value`; the tolerance is the specification's.
static double nearest(const struct format *format, unsigned bits, double value, double *tolerance)
{
    double half_range = ldexp(1, (int)bits - 1);
    *tolerance = 0;
    switch (format->kind) {
    case UNORM:
        *tolerance = 0.6 / ((2 * half_range) - 1);
        return fmin(fmax(value, 0), 1);
    case SNORM:
        *tolerance = 0.6 / (half_range - 1);
        return isnan(value) ? 0 : fmin(fmax(value, -1), 1);
    case REAL:
        if (bits == 16 && isfinite(value) && value != 0)
            *tolerance = ldexp(0.5, (int)fmax(ilogb(value), -14) - 10);
        return value;
    case SIGNED:
        return fmin(fmax(value, -half_range), half_range - 1);
    default:
        return fmin(value, (2 * half_range) - 1);
    }
}

static void check_write(struct harness *cl, cl_kernel kernel, cl_image_format name)
{
    static const float special[] = {NAN, INFINITY, -INFINITY, 0, 1, -1, 1e-6F, 60000};
    struct format format = describe(name);
    colour_grid colours;
    for (size_t i = 0; i < RANGE_WIDTH * RANGE_HEIGHT * 4; i++) {
        union component *component = &colours[i / 4 / RANGE_WIDTH][i / 4 % RANGE_WIDTH][i % 4];
        if (format.kind >= SIGNED)
            component->integer = (cl_int)next_random() >> next_random() % 32;
        else
            component->real = i < 32 ? special[i / 4] : (cl_int)next_random() * 0x1.4p-31F;
    }
    unsigned char pixels[PIXELS * 16] = {0};
    run(cl, kernel, name, CL_MEM_WRITE_ONLY, pixels, colours);
    for (size_t i = 0; i < PIXELS; i++) {
        double stored[4];
        decode(&format, pixels + (i * format.bytes), stored);
        for (const struct channel *channel = format.channels; channel->name; channel++) {
            size_t c = strcspn("rgba", (char[]){channel->name, '\0'}) % 4;
            double tolerance;
            double expected = nearest(&format, channel->bits,
                                      value_of(&format, colours[i / WIDTH][i % WIDTH][c]), &tolerance);
            expect_near(name, stored[c], expected, tolerance);
        }
    }
}

static void check_formats(struct harness *cl, cl_mem_flags flags)
{
    harness_require_images(cl);
    cl_image_format formats[256];
    cl_uint count;
    assert_cl_success(
        clGetSupportedImageFormats(cl->context, flags, CL_MEM_OBJECT_IMAGE2D, 256, formats, &count));
    assert_in_range(count, 11, 256);
    bool reads = flags == CL_MEM_READ_ONLY;
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, source, ""), reads ? "read" : "write");
    // The first formats get code of their own, and the rest share the general code.
    for (cl_uint i = 0; i < count; i++) {
        if (formats[i].image_channel_order != CL_DEPTH)
            (reads ? check_read : check_write)(cl, kernel, formats[i]);
    }
}

static void reads_every_format(void **state)
{
    check_formats(*state, CL_MEM_READ_ONLY);
}

static void writes_every_format(void **state)
{
    check_formats(*state, CL_MEM_WRITE_ONLY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_format),
        cmocka_unit_test(writes_every_format),
    };
    return harness_run(tests);
}
