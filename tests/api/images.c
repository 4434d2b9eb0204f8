// Images and samplers as the host sees them.
#include "harness/shorthands.h"

#include <math.h>
#include <string.h>

static const cl_image_format words = {CL_R, CL_UNSIGNED_INT32};
static const size_t corner[3];

static struct harness *with_images(void **state)
{
    harness_require_images(*state);
    return *state;
}

static cl_uint *counting_words(struct harness *cl)
{
    cl_uint *values = harness_allocate(cl, 1024 * sizeof *values);
    for (cl_uint i = 0; i < 1024; i++)
        values[i] = i;
    return values;
}

static void refuses_bad_images(void **state)
{
    struct harness *cl = with_images(state);
    cl_uint *host = counting_words(cl);
    const struct {
        cl_image_format format;
        cl_image_desc description;
        cl_int error;
    } cases[] = {
        {{CL_RGB, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE2D, 4, 4}, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR},
        {{CL_DEPTH, CL_UNORM_INT16}, {CL_MEM_OBJECT_IMAGE1D, 4}, CL_IMAGE_FORMAT_NOT_SUPPORTED},
        {words, {CL_MEM_OBJECT_BUFFER, 4, 4}, CL_INVALID_IMAGE_DESCRIPTOR},
        {words, {CL_MEM_OBJECT_IMAGE2D, 4, 0}, CL_INVALID_IMAGE_DESCRIPTOR},
        {words, {CL_MEM_OBJECT_IMAGE2D, SIZE_MAX / 2, 4}, CL_INVALID_IMAGE_SIZE},
        {words, {CL_MEM_OBJECT_IMAGE2D, 4, 4, .image_row_pitch = 12}, CL_INVALID_IMAGE_DESCRIPTOR},
        {words,
         {CL_MEM_OBJECT_IMAGE2D, 4, 4, .image_row_pitch = (size_t)1 << 62},
         CL_INVALID_IMAGE_DESCRIPTOR},
        {words, {CL_MEM_OBJECT_IMAGE3D, 4, 4, 4, .image_slice_pitch = 48}, CL_INVALID_IMAGE_DESCRIPTOR},
        {words, {CL_MEM_OBJECT_IMAGE1D_BUFFER, 4}, CL_INVALID_IMAGE_DESCRIPTOR},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(clCreateImage(cl->context, CL_MEM_COPY_HOST_PTR, &cases[i].format,
                                     &cases[i].description, host, &status),
                       cases[i].error);
    assert_refused(clCreateImage2D(cl->context, 0, &words, 0, 4, 0, NULL, &status), CL_INVALID_IMAGE_SIZE);
}

struct shape {
    cl_image_desc description;
    size_t size[3];
    size_t steps[2]; // of the second and third coordinates in the host's memory, in pixels
};

static void try_shape(struct harness *cl, const struct shape *shape, cl_mem_flags flags)
{
    cl_mem image =
        MADE(clCreateImage(cl->context, flags, &words, &shape->description, counting_words(cl), &status));
    const size_t *size = shape->size;
    size_t origin[3], region[3], row_pitch, slice_pitch;
    for (int i = 0; i < 3; i++) {
        origin[i] = size[i] > 1;
        region[i] = size[i] > 1 ? 2 : 1;
    }
    assert_cl_error(clEnqueueFillImage(cl->queue, image, (cl_uint[4]){0}, origin, size, 0, NULL, NULL),
                    CL_INVALID_VALUE);
    assert_cl_success(
        clEnqueueFillImage(cl->queue, image, (cl_uint[4]){7777}, origin, region, 0, NULL, NULL));

    cl_uint packed[256], copied[256];
    cl_mem buffer = harness_buffer(cl, sizeof copied, NULL);
    assert_cl_success(
        clEnqueueReadImage(cl->queue, image, CL_FALSE, corner, size, 0, 0, packed, 0, NULL, NULL));
    assert_cl_success(clEnqueueCopyImageToBuffer(cl->queue, image, buffer, corner, size, 4, 0, NULL, NULL));
    harness_read(cl, buffer, sizeof copied, copied);
    char *mapped = MADE(clEnqueueMapImage(cl->queue, image, CL_TRUE, CL_MAP_READ, corner, size, &row_pitch,
                                          &slice_pitch, 0, NULL, NULL, &status));
    if (shape->description.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        row_pitch = slice_pitch;
    for (size_t i = 0; i < size[0] * size[1] * size[2]; i++) {
        size_t x = i % size[0], y = i / size[0] % size[1], z = i / size[0] / size[1];
        bool is_filled = x - origin[0] < region[0] && y - origin[1] < region[1] && z - origin[2] < region[2];
        size_t expected = is_filled ? 7777 : x + y * shape->steps[0] + z * shape->steps[1];
        assert_int_equal(packed[i], expected);
        assert_int_equal(copied[i + 1], expected);
        assert_int_equal(((cl_uint *)(mapped + y * row_pitch + z * slice_pitch))[x], expected);
    }
    assert_cl_success(clEnqueueUnmapMemObject(cl->queue, image, mapped, 0, NULL, NULL));
    assert_cl_success(clReleaseMemObject(image));
}

static void every_type_honours_its_pitches(void **state)
{
    struct harness *cl = with_images(state);
    static const struct shape shapes[] = {
        {{CL_MEM_OBJECT_IMAGE1D, 5}, {5, 1, 1}},
        {{CL_MEM_OBJECT_IMAGE1D_ARRAY, 5, 0, 0, 4, 24, 48}, {5, 4, 1}, {12}},
        {{CL_MEM_OBJECT_IMAGE2D, 5, 4, 0, 0, 28}, {5, 4, 1}, {7}},
        {{CL_MEM_OBJECT_IMAGE2D_ARRAY, 5, 4, 0, 3, 28, 140}, {5, 4, 3}, {7, 35}},
        {{CL_MEM_OBJECT_IMAGE3D, 5, 4, 6, 0, 28, 140}, {5, 4, 6}, {7, 35}},
    };
    for (size_t i = 0; i < COUNT(shapes); i++) {
        try_shape(cl, &shapes[i], CL_MEM_COPY_HOST_PTR);
        try_shape(cl, &shapes[i], CL_MEM_USE_HOST_PTR);
    }
}

static void copies_and_maps_keep_the_pixels_around_them(void **state)
{
    struct harness *cl = with_images(state);
    cl_mem flat = MADE(clCreateImage2D(cl->context, 0, &words, 4, 4, 0, NULL, &status));
    cl_mem deep = MADE(clCreateImage3D(cl->context, CL_MEM_COPY_HOST_PTR, &words, 4, 4, 4, 0, 0,
                                       counting_words(cl), &status));
    const size_t whole[] = {4, 4, 1}, two[] = {2, 2, 1};
    size_t pitch;
    assert_cl_success(clEnqueueWriteImage(cl->queue, flat, CL_TRUE, corner, whole, 0, 0, counting_words(cl),
                                          0, NULL, NULL));
    char *mapped = MADE(clEnqueueMapImage(cl->queue, flat, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, corner,
                                          two, &pitch, NULL, 0, NULL, NULL, &status));
    memset(mapped, 0, 8);
    memset(mapped + pitch, 0, 8);
    assert_cl_success(clEnqueueUnmapMemObject(cl->queue, flat, mapped, 0, NULL, NULL));
    assert_cl_success(clEnqueueCopyImage(cl->queue, deep, flat, (size_t[]){1, 1, 2}, (size_t[]){2, 2, 0}, two,
                                         0, NULL, NULL));
    assert_cl_error(
        clEnqueueCopyImage(cl->queue, flat, flat, corner, (size_t[]){1, 1, 0}, two, 0, NULL, NULL),
        CL_MEM_COPY_OVERLAP);
    cl_uint actual[16], expected[] = {0, 0, 2, 3, 0, 0, 6, 7, 8, 9, 37, 38, 12, 13, 41, 42};
    assert_cl_success(
        clEnqueueReadImage(cl->queue, flat, CL_TRUE, corner, whole, 0, 0, actual, 0, NULL, NULL));
    assert_memory_equal(actual, expected, sizeof actual);
    assert_cl_success(clReleaseMemObject(flat));
    assert_cl_success(clReleaseMemObject(deep));
}

static void fills_convert_their_colour(void **state)
{
    struct harness *cl = with_images(state);
    static const struct {
        cl_image_format format;
        union {
            float real[4];
            int integer[4];
        } color;
        unsigned char pixel[8];
    } cases[] = {
        {{CL_RGBA, CL_UNORM_INT8}, {{-1, 0.5F, 2, NAN}}, {0, 128, 255, 0}},
        {{CL_BGRA, CL_UNORM_INT8}, {{1, 0.2F, 0, 0.4F}}, {0, 51, 255, 102}},
        {{CL_RGBA, CL_SNORM_INT8}, {{-1, -0.5F, 0.1F, 9}}, {0x81, 0xc0, 13, 127}},
        {{CL_sRGBA, CL_UNORM_INT8}, {{0.002F, 0.0040F, 0.5F, 0.5F}}, {7, 13, 188, 128}},
        {{CL_RG, CL_SIGNED_INT16}, {.integer = {-70000, 258}}, {0, 0x80, 2, 1}},
        {{CL_R, CL_UNSIGNED_INT8}, {.integer = {300}}, {255}},
        {{CL_RG, CL_HALF_FLOAT}, {{1, -2}}, {0, 0x3c, 0, 0xc0}},
        {{CL_RA, CL_FLOAT}, {{1, 5, 5, 2}}, {0, 0, 0x80, 0x3f, 0, 0, 0, 0x40}},
        {{CL_DEPTH, CL_UNORM_INT16}, {{0.25F}}, {0, 0x40}},
        {{CL_RGB, CL_UNORM_SHORT_565}, {{1, 0, 0.1F}}, {3, 0xf8}},
    };
    size_t tried = 0;
    for (size_t i = 0; i < COUNT(cases); i++) {
        cl_int status;
        cl_mem image =
            clCreateImage2D(cl->context, CL_MEM_READ_ONLY, &cases[i].format, 1, 1, 0, NULL, &status);
        if (status == CL_IMAGE_FORMAT_NOT_SUPPORTED)
            continue;
        unsigned char pixel[8] = {0};
        assert_cl_success(clEnqueueFillImage(cl->queue, image, &cases[i].color, corner, (size_t[]){1, 1, 1},
                                             0, NULL, NULL));
        assert_cl_success(clEnqueueReadImage(cl->queue, image, CL_TRUE, corner, (size_t[]){1, 1, 1}, 0, 0,
                                             pixel, 0, NULL, NULL));
        assert_memory_equal(pixel, cases[i].pixel, sizeof pixel);
        assert_cl_success(clReleaseMemObject(image));
        tried++;
    }
    assert_true(tried >= 5);
}

static void an_image_shares_the_bytes_of_its_buffer(void **state)
{
    struct harness *cl = with_images(state);
    cl_uint *values = counting_words(cl);
    cl_mem buffer = harness_buffer(cl, 4096, values);
    cl_image_desc description = {CL_MEM_OBJECT_IMAGE1D_BUFFER, 1025, .buffer = buffer};
    assert_refused(clCreateImage(cl->context, 0, &words, &description, NULL, &status),
                   CL_INVALID_IMAGE_DESCRIPTOR);
    description.image_width = 1000;
    size_t origin[3] = {259};
    if (harness_supports(cl, "cl_khr_image2d_from_buffer")) {
        cl_image_desc flat = {CL_MEM_OBJECT_IMAGE2D, 200, 4, .image_row_pitch = 1024, .buffer = buffer};
        cl_mem image = MADE(clCreateImage(cl->context, 0, &words, &flat, NULL, &status));
        assert_cl_success(clEnqueueReadImage(cl->queue, image, CL_TRUE, (size_t[]){3, 2, 0},
                                             (size_t[]){1, 1, 1}, 0, 0, values, 0, NULL, NULL));
        assert_int_equal(values[0], 515);
        assert_cl_success(clReleaseMemObject(image));
    }
    cl_mem image = MADE(clCreateImage(cl->context, 0, &words, &description, NULL, &status));
    assert_ptr_equal(QUERY(clGetImageInfo, image, CL_IMAGE_BUFFER, cl_mem), buffer);
    assert_cl_success(
        clEnqueueFillImage(cl->queue, image, (cl_uint[4]){9}, origin, (size_t[]){1, 1, 1}, 0, NULL, NULL));
    assert_cl_success(clReleaseMemObject(image));
    harness_read(cl, buffer, 4096, values);
    assert_int_equal(values[259], 9);
    assert_int_equal(values[260], 260);
}

static void samplers_keep_their_properties(void **state)
{
    struct harness *cl = with_images(state);
    cl_sampler_properties list[] = {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0};
    cl_sampler sampler = MADE(clCreateSamplerWithProperties(cl->context, list, &status));
    assert_int_equal(QUERY(clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE, cl_filter_mode),
                     CL_FILTER_LINEAR);
    assert_int_equal(QUERY(clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE, cl_addressing_mode),
                     CL_ADDRESS_CLAMP);
    assert_true(QUERY(clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS, cl_bool));
    assert_cl_success(clReleaseSampler(sampler));
    list[1] = CL_ADDRESS_CLAMP;
    assert_refused(clCreateSamplerWithProperties(cl->context, list, &status), CL_INVALID_VALUE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refuses_bad_images),
        cmocka_unit_test(every_type_honours_its_pitches),
        cmocka_unit_test(copies_and_maps_keep_the_pixels_around_them),
        cmocka_unit_test(fills_convert_their_colour),
        cmocka_unit_test(an_image_shares_the_bytes_of_its_buffer),
        cmocka_unit_test(samplers_keep_their_properties),
    };
    return harness_run(tests);
}
