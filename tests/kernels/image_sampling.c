// Every image type under every sampler, against the specification's formulas.

#include "harness/harness.h"

#include <math.h>

enum {
    WIDTH = 5,
    HEIGHT = 4,
    DEPTH = 3,
    ROW = 8, // pixels from one row to the next
    SLICE = ROW * (HEIGHT + 1),
    SAMPLES = 500,
    TYPE_COUNT = 5,
};

// `axes` counts the coordinates that are filtered; the layer of an array comes after those.
static const struct shape {
    cl_mem_object_type type;
    int axes;
    bool layered;
} shapes[TYPE_COUNT] = {
    {CL_MEM_OBJECT_IMAGE1D, 1}, {CL_MEM_OBJECT_IMAGE1D_ARRAY, 1, true},
    {CL_MEM_OBJECT_IMAGE2D, 2}, {CL_MEM_OBJECT_IMAGE2D_ARRAY, 2, true},
    {CL_MEM_OBJECT_IMAGE3D, 3},
};
static const int sizes[3] = {WIDTH, HEIGHT, DEPTH};

static const char sampling[] =
    "kernel void k(image1d_t a, image1d_array_t b, image2d_t c, image2d_array_t d, image3d_t e,\n"
    "              sampler_t sampler, const global float4 *places, global float *out) {\n"
    "    size_t i = get_global_id(0);\n"
    "    COORDINATE at = CONVERT(places[i]);\n"
    "    out[5 * i] = read_imagef(a, sampler, at.x).x;\n"
    "    out[5 * i + 1] = read_imagef(b, sampler, at.xy).x;\n"
    "    out[5 * i + 2] = read_imagef(c, sampler, at.xy).x;\n"
    "    out[5 * i + 3] = read_imagef(d, sampler, at).x;\n"
    "    out[5 * i + 4] = read_imagef(e, sampler, at).x;\n"
    "}\n";

static cl_float pixels[DEPTH * SLICE];

struct sampler {
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
};

static cl_mem create_image(struct harness *cl, cl_mem_object_type type, cl_channel_order order,
                           cl_mem_flags flags)
{
    for (int i = 0; i < DEPTH * SLICE; i++)
        pixels[i] = (float)(1 + (i * 37 % 101));
    bool has_slices = type != CL_MEM_OBJECT_IMAGE1D && type != CL_MEM_OBJECT_IMAGE2D;
    cl_image_desc description = {
        type, WIDTH, HEIGHT, DEPTH, DEPTH, ROW * sizeof(cl_float), has_slices ? SLICE * sizeof(cl_float) : 0};
    cl_int status;
    cl_mem image =
        clCreateImage(cl->context, flags, &(cl_image_format){order, CL_FLOAT}, &description, pixels, &status);
    assert_cl_success(status);
    return image;
}

// The two pixels along an axis, -1 for the border, and the weight of the second.
static double locate(struct sampler sampler, double coordinate, int size, int indices[2])
{
    if (sampler.addressing == CL_ADDRESS_REPEAT)
        coordinate -= floor(coordinate);
    if (sampler.addressing == CL_ADDRESS_MIRRORED_REPEAT)
        coordinate = fabs(coordinate - (2 * rint(coordinate / 2)));
    double place = (sampler.normalized ? coordinate * size : coordinate) -
                   (sampler.filter == CL_FILTER_LINEAR ? 0.5 : 0);
    for (int i = 0; i < 2; i++) {
        double index = floor(place) + i;
        if (sampler.addressing == CL_ADDRESS_REPEAT)
            index = fmod(index + size, size);
        else if (sampler.addressing != CL_ADDRESS_CLAMP)
            index = fmin(fmax(index, 0), size - 1);
        indices[i] = index >= 0 && index < size ? (int)index : -1;
    }
    return sampler.filter == CL_FILTER_LINEAR ? place - floor(place) : 0;
}

static double sample(const struct shape *shape, struct sampler sampler, const cl_float *at)
{
    int indices[3][2] = {0};
    double weights[3] = {0};
    for (int axis = 0; axis < shape->axes; axis++)
        weights[axis] = locate(sampler, at[axis], sizes[axis], indices[axis]);
    if (shape->layered)
        indices[2][0] = (int)fmin(fmax(rintf(at[shape->axes]), 0), DEPTH - 1);
    double sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        int index[3];
        double weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            index[axis] = indices[axis][corner >> axis & 1];
            weight *= corner >> axis & 1 ? weights[axis] : 1 - weights[axis];
        }
        if (index[0] >= 0 && index[1] >= 0 && index[2] >= 0)
            sum += weight * pixels[(index[2] * SLICE) + (index[1] * ROW) + index[0]];
    }
    return sum;
}

// The coordinates are multiples of 1/16, so that every step of the arithmetic is exact.
static void check_sampler(struct harness *cl, cl_kernel kernel, struct sampler sampler, bool whole)
{
    cl_float places[SAMPLES][4];
    unsigned seed = 1;
    for (int i = 0; i < SAMPLES * 4; i++) {
        seed = (seed * 1664525) + 1013904223;
        float place = ((float)((seed >> 16) % 144) / 16) - 2;
        if (sampler.normalized)
            place = (float)((seed >> 16) % 72) / 16 - 2;
        places[i / 4][i % 4] = i % 97 == 96 ? place * 0x1p24F : place;
        if (whole)
            places[i / 4][i % 4] = floorf(places[i / 4][i % 4]);
    }
    cl_int status;
    cl_sampler object =
        clCreateSampler(cl->context, sampler.normalized, sampler.addressing, sampler.filter, &status);
    assert_cl_success(status);
    cl_float out[SAMPLES][TYPE_COUNT];
    cl_mem buffer = harness_buffer(cl, sizeof out, NULL);
    harness_set_value(kernel, 5, cl_sampler, object);
    harness_set_buffer(kernel, 6, harness_buffer(cl, sizeof places, places));
    harness_set_buffer(kernel, 7, buffer);
    harness_launch_1d(cl, kernel, SAMPLES, 0);
    harness_read(cl, buffer, sizeof out, out);
    clReleaseSampler(object);
    // NVIDIA's texture units round each weight of a filter to 1/256, and the pixels differ by up to 101.
    bool rounds = sampler.filter == CL_FILTER_LINEAR && harness_supports(cl, "cl_nv_device_attribute_query");
    double tolerance = rounds ? 101.0 / 256 : 0;
    for (int i = 0; i < SAMPLES * TYPE_COUNT; i++) {
        const cl_float *at = places[i / TYPE_COUNT];
        double expected = sample(&shapes[i % TYPE_COUNT], sampler, at);
        if (!(fabs(out[i / TYPE_COUNT][i % TYPE_COUNT] - expected) <= tolerance))
            fail_msg("type %#x, sampler %u %#x %#x, at %g %g %g: %g is not %g", shapes[i % TYPE_COUNT].type,
                     sampler.normalized, sampler.addressing, sampler.filter, at[0], at[1], at[2],
                     out[i / TYPE_COUNT][i % TYPE_COUNT], expected);
    }
}

static void check_samplers(struct harness *cl, bool whole)
{
    harness_require_images(cl);
    const char *options =
        whole ? "-DCOORDINATE=int4 -DCONVERT=convert_int4" : "-DCOORDINATE=float4 -DCONVERT=";
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, sampling, options), "k");
    cl_mem images[TYPE_COUNT];
    for (cl_uint i = 0; i < TYPE_COUNT; i++) {
        images[i] = create_image(cl, shapes[i].type, CL_R, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR);
        harness_set_buffer(kernel, i, images[i]);
    }
    for (cl_uint i = 0; i < 16; i++) {
        struct sampler sampler = {i / 8, CL_ADDRESS_CLAMP_TO_EDGE + (i % 4), CL_FILTER_NEAREST + (i / 4 % 2)};
        bool allowed = sampler.normalized || sampler.addressing <= CL_ADDRESS_CLAMP;
        if (allowed && (!whole || i < 2))
            check_sampler(cl, kernel, sampler, whole);
    }
    for (int i = 0; i < TYPE_COUNT; i++)
        clReleaseMemObject(images[i]);
}

static void samples_at_real_coordinates(void **state)
{
    check_samplers(*state, false);
}

static void samples_at_whole_coordinates(void **state)
{
    check_samplers(*state, true);
}

// Runs a kernel over more than the whole of an image, whose memory is `pixels`.
static void run_on_image(struct harness *cl, const char *source, cl_mem_object_type type,
                         cl_channel_order order, cl_int facts[8])
{
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, source, "-cl-std=CL3.0"), "k");
    cl_mem image = create_image(cl, type, order, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR);
    cl_mem buffer = harness_buffer(cl, 8 * sizeof(cl_int), NULL);
    harness_set_buffer(kernel, 0, image);
    harness_set_buffer(kernel, 1, buffer);
    harness_launch(cl, kernel, 3, (size_t[]){ROW, HEIGHT + 1, DEPTH}, NULL);
    harness_read(cl, buffer, 8 * sizeof(cl_int), facts);
    size_t pitches[2];
    void *mapped =
        clEnqueueMapImage(cl->queue, image, CL_TRUE, CL_MAP_READ, (size_t[3]){0},
                          (size_t[]){WIDTH, HEIGHT, DEPTH}, &pitches[0], &pitches[1], 0, NULL, NULL, NULL);
    assert_ptr_equal(mapped, pixels);
    for (int i = 0; i < DEPTH * SLICE; i++) {
        bool inside = i % ROW < WIDTH && i % SLICE / ROW < HEIGHT;
        assert_true(pixels[i] == (inside ? 2 : 1) * (1 + (i * 37 % 101)));
    }
    assert_cl_success(clEnqueueUnmapMemObject(cl->queue, image, mapped, 0, NULL, NULL));
    assert_cl_success(clFinish(cl->queue));
    clReleaseMemObject(image);
}

#define AT "int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);\n"

static void changes_a_volume_in_place_and_nothing_outside(void **state)
{
    if (!harness_supports(*state, "__opencl_c_read_write_images"))
        skip();
    const char *source = "kernel void k(read_write image3d_t image, global int8 *facts) {\n" AT
                         "    float4 before = read_imagef(image, at);\n"
                         "    write_imagef(image, at, 5 * before);\n"
                         "    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, "
                         "memory_scope_work_item);\n"
                         "    write_imagef(image, at, read_imagef(image, at) - 3 * before);\n"
                         "    if (all(at == 0))\n"
                         "        *facts = (int8)(get_image_dim(image), get_image_height(image), "
                         "get_image_depth(image),\n"
                         "                        get_image_channel_order(image) == CLK_R,\n"
                         "                        get_image_channel_data_type(image) == CLK_FLOAT);\n"
                         "}\n";
    cl_int facts[8];
    run_on_image(*state, source, CL_MEM_OBJECT_IMAGE3D, CL_R, facts);
    assert_memory_equal(facts, ((cl_int[]){WIDTH, HEIGHT, DEPTH, 0, HEIGHT, DEPTH, 1, 1}), sizeof facts);
}

static void changes_an_array_of_depths(void **state)
{
    if (!harness_supports(*state, "cl_khr_depth_images"))
        skip();
    const char *source = "kernel void k(read_write image2d_array_depth_t image, global int4 *facts) {\n" AT
                         "    write_imagef(image, at, 2 * read_imagef(image, at));\n"
                         "    if (all(at == 0))\n"
                         "        *facts = (int4)(get_image_dim(image), get_image_array_size(image), "
                         "get_image_width(image));\n"
                         "}\n";
    cl_int facts[8];
    run_on_image(*state, source, CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_DEPTH, facts);
    assert_memory_equal(facts, ((cl_int[8]){WIDTH, HEIGHT, DEPTH, WIDTH}), sizeof facts);
}

static void reads_and_writes_halves(void **state)
{
    if (!harness_supports(*state, "__opencl_c_read_write_images") || !harness_supports(*state, "cl_khr_fp16"))
        skip();
    const char *source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                         "kernel void k(read_write image2d_array_t image, global int *facts) {\n" AT
                         "    write_imageh(image, at, 2.0h * read_imageh(image, at));\n"
                         "}\n";
    run_on_image(*state, source, CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_R, (cl_int[8]){0});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_at_real_coordinates),
        cmocka_unit_test(samples_at_whole_coordinates),
        cmocka_unit_test(changes_a_volume_in_place_and_nothing_outside),
        cmocka_unit_test(changes_an_array_of_depths),
        cmocka_unit_test(reads_and_writes_halves),
    };
    return harness_run(tests);
}
