// The image functions that programs call: each overload only sorts its coordinates and converts its colour.

#include "image/image.h"

#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

// X(image type, width of its coordinates, axes, x, y, z of the coordinates `at`, ...)
#define SHAPE_1D(X, type, ...) X(type, , AXIS_X, at, 0, 0, __VA_ARGS__)
#define SHAPE_1D_ARRAY(X, type, ...) X(type, 2, AXIS_LAYER, at.x, 0, at.y, __VA_ARGS__)
#define SHAPE_2D(X, type, ...) X(type, 2, AXIS_Y, at.x, at.y, 0, __VA_ARGS__)
#define SHAPE_2D_ARRAY(X, type, ...) X(type, 4, AXIS_Y | AXIS_LAYER, at.x, at.y, at.z, __VA_ARGS__)
#define SHAPE_3D(X, type, ...) X(type, 4, AXIS_Y | AXIS_Z, at.x, at.y, at.z, __VA_ARGS__)

// X(..., suffix of the functions, their colour type, family of __als_ functions, from its colour, to it)
#define AS_IS(colour) (colour)
#define TO_HALF(colour) CAST(4, half, colour)
#define FROM_HALF(colour) CAST(4, float, colour)
#define TO_DEPTH(colour) (colour).x
#define FROM_DEPTH(depth) (float4)(depth)

#define COLOURS(SHAPE, X, type)                                                                              \
    SHAPE(X, type, f, float4, float, AS_IS, AS_IS)                                                           \
    SHAPE(X, type, h, half4, float, TO_HALF, FROM_HALF)                                                      \
    SHAPE(X, type, i, int4, integer, as_int4, as_uint4)                                                      \
    SHAPE(X, type, ui, uint4, integer, AS_IS, AS_IS)
#define DEPTH(SHAPE, X, type) SHAPE(X, type, f, float, float, TO_DEPTH, FROM_DEPTH)

#define SAMPLED_READS(type, width, axes, x, y, z, suffix, colour, family, result, operand)                   \
    OVERLOAD colour read_image##suffix(read_only type image, sampler_t sampler, int##width at)               \
    {                                                                                                        \
        return result(__als_read_##family(descriptor_of(image), axes, bits_of(sampler), x, y, z));           \
    }                                                                                                        \
    OVERLOAD colour read_image##suffix(read_only type image, sampler_t sampler, float##width at)             \
    {                                                                                                        \
        return result(__als_sample_##family(descriptor_of(image), axes, bits_of(sampler), x, y, z));         \
    }

#define PLAIN_ACCESS(reading, writing, type, width, axes, x, y, z, suffix, colour, family, result, operand)  \
    OVERLOAD colour read_image##suffix(reading type image, int##width at)                                    \
    {                                                                                                        \
        return result(__als_read_##family(descriptor_of(image), axes, 0, x, y, z));                          \
    }                                                                                                        \
    OVERLOAD void write_image##suffix(writing type image, int##width at, colour value)                       \
    {                                                                                                        \
        __als_write_##family(descriptor_of(image), axes, x, y, z, operand(value));                           \
    }

#define UNSAMPLED(...)                                                                                       \
    PLAIN_ACCESS(read_only, write_only, __VA_ARGS__)                                                         \
    PLAIN_ACCESS(read_write, read_write, __VA_ARGS__)
#define EVERY_ACCESS(...)                                                                                    \
    SAMPLED_READS(__VA_ARGS__)                                                                               \
    UNSAMPLED(__VA_ARGS__)

COLOURS(SHAPE_1D, UNSAMPLED, image1d_buffer_t)
COLOURS(SHAPE_1D, EVERY_ACCESS, image1d_t)
COLOURS(SHAPE_1D_ARRAY, EVERY_ACCESS, image1d_array_t)
COLOURS(SHAPE_2D, EVERY_ACCESS, image2d_t)
COLOURS(SHAPE_2D_ARRAY, EVERY_ACCESS, image2d_array_t)
COLOURS(SHAPE_3D, EVERY_ACCESS, image3d_t)
DEPTH(SHAPE_2D, EVERY_ACCESS, image2d_depth_t)
DEPTH(SHAPE_2D_ARRAY, EVERY_ACCESS, image2d_array_depth_t)

#define QUERY_WITH(access, type, result, name, ...)                                                          \
    OVERLOAD result name(access type handle)                                                                 \
    {                                                                                                        \
        descriptor image = descriptor_of(handle);                                                            \
        return __VA_ARGS__;                                                                                  \
    }
#define QUERY(...)                                                                                           \
    QUERY_WITH(read_only, __VA_ARGS__)                                                                       \
    QUERY_WITH(write_only, __VA_ARGS__)                                                                      \
    QUERY_WITH(read_write, __VA_ARGS__)

#define QUERIES_1D(type)                                                                                     \
    QUERY(type, int, get_image_channel_order, image->channel_order)                                          \
    QUERY(type, int, get_image_channel_data_type, image->channel_type)                                       \
    QUERY(type, int, get_image_width, image->size[0])
#define QUERIES_2D(type)                                                                                     \
    QUERIES_1D(type)                                                                                         \
    QUERY(type, int, get_image_height, image->size[1])                                                       \
    QUERY(type, int2, get_image_dim, (int2)(image->size[0], image->size[1]))
#define ARRAY_QUERIES(QUERIES, type)                                                                         \
    QUERIES(type)                                                                                            \
    QUERY(type, size_t, get_image_array_size, image->size[2])

QUERIES_1D(image1d_t)
QUERIES_1D(image1d_buffer_t)
QUERIES_2D(image2d_t)
QUERIES_2D(image2d_depth_t)
ARRAY_QUERIES(QUERIES_1D, image1d_array_t)
ARRAY_QUERIES(QUERIES_2D, image2d_array_t)
ARRAY_QUERIES(QUERIES_2D, image2d_array_depth_t)

QUERIES_1D(image3d_t)
QUERY(image3d_t, int, get_image_height, image->size[1])
QUERY(image3d_t, int, get_image_depth, image->size[2])
QUERY(image3d_t, int4, get_image_dim, (int4)(image->size[0], image->size[1], image->size[2], 0))
