#include "state_tracker/image_format.h"

#include <CL/cl_half.h>
#include <string.h>

enum order_rule {
    ANY_TYPE,
    PACKED_TYPES,
    BYTE_TYPES,
    NORMALIZED_OR_FLOAT,
    DEPTH_TYPES,
    SRGB_TYPE,
};

struct order {
    cl_channel_order name;
    const char *channels; // as they lie in memory; x is padding
    enum order_rule rule;
};

static const struct order orders[] = {
    {CL_R, "r", ANY_TYPE},
    {CL_A, "a", ANY_TYPE},
    {CL_Rx, "rx", ANY_TYPE},
    {CL_RG, "rg", ANY_TYPE},
    {CL_RA, "ra", ANY_TYPE},
    {CL_RGx, "rgx", ANY_TYPE},
    {CL_RGBA, "rgba", ANY_TYPE},
    {CL_RGB, "rgb", PACKED_TYPES},
    {CL_RGBx, "rgb", PACKED_TYPES},
    {CL_BGRA, "bgra", BYTE_TYPES},
    {CL_ARGB, "argb", BYTE_TYPES},
    {CL_ABGR, "abgr", BYTE_TYPES},
    {CL_INTENSITY, "r", NORMALIZED_OR_FLOAT},
    {CL_LUMINANCE, "r", NORMALIZED_OR_FLOAT},
    {CL_DEPTH, "r", DEPTH_TYPES},
    {CL_sRGB, "rgb", SRGB_TYPE},
    {CL_sRGBx, "rgbx", SRGB_TYPE},
    {CL_sRGBA, "rgba", SRGB_TYPE},
    {CL_sBGRA, "bgra", SRGB_TYPE},
};

enum number_kind {
    UNORM,
    SNORM,
    SIGNED,
    UNSIGNED,
    FLOATING,
    PACKED
};

struct channel_type {
    cl_channel_type name;
    enum number_kind kind;
    unsigned bytes;               // of a channel, or of a packed pixel
    unsigned char packed_bits[4]; // of red, green, blue and alpha, which comes lowest
};

static const struct channel_type channel_types[] = {
    {CL_UNORM_INT8, UNORM, 1},
    {CL_UNORM_INT16, UNORM, 2},
    {CL_SNORM_INT8, SNORM, 1},
    {CL_SNORM_INT16, SNORM, 2},
    {CL_SIGNED_INT8, SIGNED, 1},
    {CL_SIGNED_INT16, SIGNED, 2},
    {CL_SIGNED_INT32, SIGNED, 4},
    {CL_UNSIGNED_INT8, UNSIGNED, 1},
    {CL_UNSIGNED_INT16, UNSIGNED, 2},
    {CL_UNSIGNED_INT32, UNSIGNED, 4},
    {CL_HALF_FLOAT, FLOATING, 2},
    {CL_FLOAT, FLOATING, 4},
    {CL_UNORM_SHORT_565, PACKED, 2, {5, 6, 5}},
    {CL_UNORM_SHORT_555, PACKED, 2, {5, 5, 5}},
    {CL_UNORM_INT_101010, PACKED, 4, {10, 10, 10}},
    {CL_UNORM_INT_101010_2, PACKED, 4, {10, 10, 10, 2}},
};

static const struct order *find_order(cl_channel_order name)
{
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++)
        if (orders[i].name == name)
            return &orders[i];
    return NULL;
}

static const struct channel_type *find_channel_type(cl_channel_type name)
{
    for (size_t i = 0; i < sizeof channel_types / sizeof *channel_types; i++)
        if (channel_types[i].name == name)
            return &channel_types[i];
    return NULL;
}

static bool go_together(const struct order *order, const struct channel_type *type)
{
    if (type->kind == PACKED)
        return type->packed_bits[3] ? order->name == CL_RGBA : order->rule == PACKED_TYPES;
    switch (order->rule) {
    case BYTE_TYPES:
        return type->bytes == 1;
    case NORMALIZED_OR_FLOAT:
        return type->kind != SIGNED && type->kind != UNSIGNED;
    case DEPTH_TYPES:
        return type->name == CL_UNORM_INT16 || type->name == CL_FLOAT;
    case SRGB_TYPE:
        return type->name == CL_UNORM_INT8;
    default:
        return order->rule == ANY_TYPE;
    }
}

size_t format_pixel_bytes(struct als_pipe_format format)
{
    const struct order *order = find_order(format.channel_order);
    const struct channel_type *type = find_channel_type(format.channel_type);
    if (!order || !type || !go_together(order, type))
        return 0;
    return type->kind == PACKED ? type->bytes : type->bytes * strlen(order->channels);
}

bool formats_share_layout(struct als_pipe_format first, struct als_pipe_format second)
{
    const struct order *a = find_order(first.channel_order), *b = find_order(second.channel_order);
    return first.channel_type == second.channel_type && strcmp(a->channels, b->channels) == 0;
}

bool device_supports_format(cl_device_id device, struct als_pipe_format format, cl_mem_object_type type,
                            cl_mem_flags flags)
{
    const struct order *order = find_order(format.channel_order);
    if (order->rule == DEPTH_TYPES && type != CL_MEM_OBJECT_IMAGE2D && type != CL_MEM_OBJECT_IMAGE2D_ARRAY)
        return false;
    // CL_MEM_READ_WRITE is allowed: such an image may still be given to kernels that only read it.
    if (order->rule == SRGB_TYPE && flags & (CL_MEM_WRITE_ONLY | CL_MEM_KERNEL_READ_AND_WRITE))
        return false;
    if (flags & CL_MEM_KERNEL_READ_AND_WRITE && !device_offers(device, ALS_FEATURE_READ_WRITE_IMAGES))
        return false;
    const struct als_pipe_image_caps *images = &device->caps->images;
    for (size_t i = 0; i < images->format_count; i++)
        if (memcmp(&images->formats[i], &format, sizeof format) == 0)
            return true;
    return false;
}

// Scales, saturates and rounds to nearest even. NaN gives 0.
static int32_t normalize(float value, int32_t lowest, int32_t highest)
{
    float scaled = value * (float)highest;
    if (scaled != scaled)
        return 0;
    if (scaled <= (float)lowest)
        return lowest;
    if (scaled >= (float)highest)
        return highest;
    int32_t below = (int32_t)scaled - (scaled < (float)(int32_t)scaled);
    double rest = (double)scaled - below;
    return below + (rest > 0.5 || (rest == 0.5 && below % 2));
}

static float linear_to_srgb(float linear)
{
    if (!(linear > 0.0031308F))
        return linear * 12.92F;
    if (linear >= 1)
        return 1;
    // linear^(5/12) by Newton's method on y^12 = linear^5, from above: the library does not link libm.
    double square = (double)linear * linear, goal = square * square * linear, y = 1;
    for (int step = 0; step < 48; step++) {
        double y2 = y * y, y4 = y2 * y2;
        y = (11 * y + goal / (y4 * y4 * y2 * y)) / 12;
    }
    return (float)(1.055 * y - 0.055);
}

union component {
    float real;
    int32_t integer;
    uint32_t bits;
};

static uint32_t convert(const struct channel_type *type, union component value)
{
    uint32_t unsigned_limit = UINT32_MAX >> (32 - 8 * type->bytes);
    int32_t high = (int32_t)(unsigned_limit / 2), low = -high - 1;
    switch (type->kind) {
    case UNORM:
        return (uint32_t)normalize(value.real, 0, (int32_t)unsigned_limit);
    case SNORM:
        return (uint32_t)normalize(value.real, low, high);
    case SIGNED:
        return (uint32_t)(value.integer < low ? low : value.integer > high ? high : value.integer);
    case UNSIGNED:
        return value.bits > unsigned_limit ? unsigned_limit : value.bits;
    default:
        return type->bytes == 2 ? cl_half_from_float(value.real, CL_HALF_RTE) : value.bits;
    }
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a channel is stored as the low bytes of a word");

void format_pack_color(struct als_pipe_format format, const void *color, void *pixel)
{
    const struct order *order = find_order(format.channel_order);
    const struct channel_type *type = find_channel_type(format.channel_type);
    union component components[5] = {0}; // red, green, blue, alpha, padding
    memcpy(components, color, (order->name == CL_DEPTH ? 1 : 4) * sizeof *components);
    for (int i = 0; i < 3 && order->rule == SRGB_TYPE; i++)
        components[i].real = linear_to_srgb(components[i].real);

    if (type->kind == PACKED) {
        uint32_t word = 0;
        for (int i = 0; i < 4; i++)
            word = word << type->packed_bits[i] |
                   (uint32_t)normalize(components[i].real, 0, (1 << type->packed_bits[i]) - 1);
        memcpy(pixel, &word, type->bytes);
        return;
    }
    for (size_t i = 0; order->channels[i]; i++) {
        static const char names[] = "rgbax";
        uint32_t word = convert(type, components[strchr(names, order->channels[i]) - names]);
        memcpy((char *)pixel + i * type->bytes, &word, type->bytes);
    }
}
