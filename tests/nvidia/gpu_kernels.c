// Kernels that rest on the driver's own work: several grids, versions, textures and shared addresses.
#include "harness/harness.h"

#include <unistd.h>

static cl_kernel make_kernel(struct harness *cl, const char *source, const char *options)
{
    return harness_kernel(cl, harness_build(cl, source, options), "k");
}

static void ranges_may_pass_cudas_limits(void **state)
{
    struct harness *cl = *state;
    cl_kernel kernel =
        make_kernel(cl,
                    "kernel void k(global atomic_ulong *sums) {\n"
                    "    for (int i = 0; i < 3; i++)\n"
                    "        if (get_global_id(i) + 3 >= get_global_offset(i) + get_global_size(i)\n"
                    "            && get_global_id((i + 1) % 3) == 9 && get_global_id((i + 2) % 3) == 9)\n"
                    "            atomic_fetch_add(&sums[i], get_global_id(i) + get_group_id(i));\n"
                    "}",
                    "-cl-std=CL3.0");
    const size_t ranges[][2][3] = {
        {{((size_t)1 << 32) + 5, 1, 1}, {512, 1, 1}},
        {{3, 200001, 3}, {2, 2, 1}},
        {{3, 3, 70001}, {3, 1, 1}},
    };
    for (size_t i = 0; i < 3; i++) {
        const size_t *global = ranges[i][0], *local = ranges[i][1];
        cl_ulong sums[3], expected = 0;
        cl_mem buffer = harness_buffer(cl, sizeof sums, NULL);
        harness_set_buffer(kernel, 0, buffer);
        assert_cl_success(
            clEnqueueNDRangeKernel(cl->queue, kernel, 3, (size_t[]){9, 9, 9}, global, local, 0, NULL, NULL));
        harness_read(cl, buffer, sizeof sums, sums);
        for (size_t item = global[i] - 3; item < global[i]; item++)
            expected += 9 + item + (item / local[i]);
        assert_int_equal(sums[i], expected);
    }
}

static void inline_ptx_and_the_vendors_options_work(void **state)
{
    struct harness *cl = *state;
    cl_kernel kernel = make_kernel(
        cl,
        "kernel void k(global float *p) {\n"
        "    float mine = p[get_global_id(0)], other;\n"
        "    asm volatile(\"shfl.sync.bfly.b32 %0, %1, 1, 31, -1;\" : \"=f\"(other) : \"f\"(mine));\n"
        "    p[get_global_id(0)] = other;\n"
        "}",
        "-cl-nv-verbose -cl-nv-maxrregcount=32 -cl-nv-opt-level=3");
    cl_uint warp_size;
    assert_cl_success(
        clGetDeviceInfo(cl->device, CL_DEVICE_WARP_SIZE_NV, sizeof warp_size, &warp_size, NULL));
    assert_int_equal(warp_size, 32);
    cl_float values[32];
    for (int i = 0; i < 32; i++)
        values[i] = (float)i;
    cl_mem buffer = harness_buffer(cl, sizeof values, values);
    harness_set_buffer(kernel, 0, buffer);
    harness_launch_1d(cl, kernel, 32, 32);
    harness_read(cl, buffer, sizeof values, values);
    for (int i = 0; i < 32; i++)
        assert_true(values[i] == (float)(i ^ 1));
}

// Long enough with each divisor for hot code to be made for it.
static void results_hold_while_versions_come_and_go(void **state)
{
    struct harness *cl = *state;
    enum {
        COUNT = 1 << 22
    };
    cl_kernel kernel =
        make_kernel(cl,
                    "kernel void k(global uint *out, global uint *in, uint divisor, uint step) {\n"
                    "    size_t i = get_global_id(0);\n"
                    "    out[i] = step;\n"
                    "    out[i] += in[i] + i / divisor;\n"
                    "}",
                    "");
    cl_mem out = harness_buffer(cl, COUNT * sizeof(cl_uint), NULL),
           in = harness_buffer(cl, COUNT * sizeof(cl_uint), NULL);
    harness_set_buffer(kernel, 0, out);
    for (cl_uint step = 0; step < 600; step++) {
        cl_uint divisor = 3 + (step / 100 % 5), last;
        bool overlaps = step % 7 == 0;
        size_t count = COUNT - (step % 11 == 0);
        harness_set_buffer(kernel, 1, overlaps ? out : in);
        harness_set_value(kernel, 2, cl_uint, divisor);
        harness_set_value(kernel, 3, cl_uint, step);
        harness_launch_1d(cl, kernel, count, 0);
        assert_cl_success(clEnqueueReadBuffer(cl->queue, out, CL_TRUE, (count - 1) * sizeof last, sizeof last,
                                              &last, 0, NULL, NULL));
        assert_int_equal(last, (step << overlaps) + ((count - 1) / divisor));
        usleep(3000);
    }
}

static void a_texture_shows_each_write(void **state)
{
    struct harness *cl = *state;
    cl_program program =
        harness_build(cl,
                      "kernel void step(read_only image3d_t in, write_only image3d_t out) {\n"
                      "    int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);\n"
                      "    write_imagei(out, at, read_imagei(in, at) + at.z + 1);\n"
                      "}",
                      "-cl-std=CL3.0");
    cl_kernel kernel = harness_kernel(cl, program, "step");
    const size_t zero[3] = {0}, size[3] = {5, 6, 7};
    cl_mem images[2];
    for (int i = 0; i < 2; i++)
        images[i] = clCreateImage3D(cl->context, 0, &(cl_image_format){CL_R, CL_SIGNED_INT32}, 5, 6, 7, 0, 0,
                                    NULL, NULL);
    for (cl_int first = 0; first <= 100; first += 100) {
        assert_cl_success(
            clEnqueueFillImage(cl->queue, images[0], (cl_int[4]){first}, zero, size, 0, NULL, NULL));
        for (int step = 0; step < 6; step++) {
            harness_set_buffer(kernel, 0, images[step % 2]);
            harness_set_buffer(kernel, 1, images[!(step % 2)]);
            assert_cl_success(clEnqueueNDRangeKernel(cl->queue, kernel, 3, NULL, size, NULL, 0, NULL, NULL));
        }
        cl_int pixels[7][6][5];
        assert_cl_success(
            clEnqueueReadImage(cl->queue, images[0], CL_TRUE, zero, size, 0, 0, pixels, 0, NULL, NULL));
        for (int z = 0; z < 7; z++)
            assert_int_equal(pixels[z][5][4], first + (6 * (z + 1)));
    }
    for (int i = 0; i < 2; i++)
        assert_cl_success(clReleaseMemObject(images[i]));
}

static void an_image_that_is_read_often_shows_each_write(void **state)
{
    struct harness *cl = *state;
    cl_kernel kernel = make_kernel(cl,
                                   "kernel void k(global int *out, read_only image2d_t in) {\n"
                                   "    *out = read_imagei(in, (int2)(600, 500)).x;\n"
                                   "}",
                                   "");
    cl_mem image =
        clCreateImage2D(cl->context, 0, &(cl_image_format){CL_R, CL_SIGNED_INT32}, 601, 512, 0, NULL, NULL);
    cl_mem buffer = harness_buffer(cl, sizeof(cl_int), NULL);
    harness_set_buffer(kernel, 0, buffer);
    harness_set_buffer(kernel, 1, image);
    for (cl_int value = 1; value <= 3; value++) {
        assert_cl_success(clEnqueueWriteImage(cl->queue, image, CL_TRUE, (size_t[]){600, 500, 0},
                                              (size_t[]){1, 1, 1}, 0, 0, &value, 0, NULL, NULL));
        for (int reads = 0; reads < 8; reads++) {
            cl_int found;
            harness_launch_1d(cl, kernel, 1, 1);
            harness_read(cl, buffer, sizeof found, &found);
            assert_int_equal(found, value);
        }
    }
    assert_cl_success(clReleaseMemObject(image));
}

static void float_atomics_keep_denormals_and_every_update(void **state)
{
    struct harness *cl = *state;
    cl_kernel kernel = make_kernel(cl,
                                   "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                                   "kernel void k(global atomic_half *halves, global atomic_float *sums) {\n"
                                   "    uint id = get_global_id(0);\n"
                                   "    atomic_fetch_max(&halves[0], (half)(id * 37 % 1024));\n"
                                   "    atomic_fetch_sub(&halves[1], 1.0h);\n"
                                   "    atomic_fetch_add(&sums[0], as_float(id % 2));\n"
                                   "    atomic_fetch_add(&sums[1], (float)(id % 2));\n"
                                   "}",
                                   "-cl-std=CL3.0");
    cl_half halves[2];
    cl_float sums[2];
    cl_mem buffers[] = {harness_buffer(cl, sizeof halves, NULL), harness_buffer(cl, sizeof sums, NULL)};
    harness_set_buffer(kernel, 0, buffers[0]);
    harness_set_buffer(kernel, 1, buffers[1]);
    harness_launch_1d(cl, kernel, 1024, 128);
    harness_read(cl, buffers[0], sizeof halves, halves);
    harness_read(cl, buffers[1], sizeof sums, sums);
    assert_int_equal(halves[0], 0x63fe); // 1023
    assert_int_equal(halves[1], 0xe400); // -1024
    assert_true(sums[0] == 512 * 0x1p-149F);
    assert_true(sums[1] == 512);
}

struct node {
    struct node *next;
    cl_long value;
};

static void a_kernel_follows_the_hosts_pointers(void **state)
{
    struct harness *cl = *state;
    enum {
        COUNT = 600
    };
    cl_kernel kernel =
        make_kernel(cl,
                    "struct node { global struct node *next; long value; };\n"
                    "kernel void k(global struct node *node) {\n"
                    "    for (long sum = 0; node; node = node->next) node->value = sum += node->value;\n"
                    "}",
                    "-cl-std=CL3.0");
    struct node *nodes[COUNT];
    for (int i = 0; i < COUNT; i++) {
        assert_non_null(nodes[i] = clSVMAlloc(cl->context, 0, sizeof(struct node), 0));
        assert_cl_success(
            clEnqueueSVMMap(cl->queue, CL_TRUE, CL_MAP_WRITE, nodes[i], sizeof(struct node), 0, NULL, NULL));
        *nodes[i] = (struct node){i ? nodes[i - 1] : NULL, 2};
        assert_cl_success(clEnqueueSVMUnmap(cl->queue, nodes[i], 0, NULL, NULL));
    }
    assert_cl_success(clSetKernelArgSVMPointer(kernel, 0, nodes[COUNT - 1]));
    assert_cl_success(
        clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof nodes, (const void *)nodes));
    harness_launch_1d(cl, kernel, 1, 1);
    for (int i = 0; i < COUNT; i++) {
        assert_cl_success(
            clEnqueueSVMMap(cl->queue, CL_TRUE, CL_MAP_READ, nodes[i], sizeof(struct node), 0, NULL, NULL));
        assert_int_equal(nodes[i]->value, 2 * (COUNT - i));
        assert_cl_success(clEnqueueSVMUnmap(cl->queue, nodes[i], 0, NULL, NULL));
    }
    assert_cl_success(clEnqueueSVMFree(cl->queue, COUNT, (void **)nodes, NULL, NULL, 0, NULL, NULL));
}

static void a_group_may_have_all_local_memory(void **state)
{
    struct harness *cl = *state;
    cl_kernel kernel = make_kernel(cl,
                                   "kernel void k(global uint *out, local uint *all, uint count) {\n"
                                   "    for (uint i = get_local_id(0); i < count; i += 64) all[i] = i;\n"
                                   "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                   "    out[get_local_id(0)] = all[count - 1 - get_local_id(0)];\n"
                                   "}",
                                   "");
    cl_ulong size;
    assert_cl_success(clGetDeviceInfo(cl->device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof size, &size, NULL));
    cl_uint out[64], count = (cl_uint)(size / sizeof *out);
    cl_mem buffer = harness_buffer(cl, sizeof out, NULL);
    harness_set_buffer(kernel, 0, buffer);
    harness_set_local(kernel, 1, size);
    harness_set_value(kernel, 2, cl_uint, count);
    harness_launch_1d(cl, kernel, 64, 64);
    harness_read(cl, buffer, sizeof out, out);
    for (cl_uint i = 0; i < 64; i++)
        assert_int_equal(out[i], count - 1 - i);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_may_pass_cudas_limits),
        cmocka_unit_test(inline_ptx_and_the_vendors_options_work),
        cmocka_unit_test(results_hold_while_versions_come_and_go),
        cmocka_unit_test(a_texture_shows_each_write),
        cmocka_unit_test(an_image_that_is_read_often_shows_each_write),
        cmocka_unit_test(float_atomics_keep_denormals_and_every_update),
        cmocka_unit_test(a_kernel_follows_the_hosts_pointers),
        cmocka_unit_test(a_group_may_have_all_local_memory),
    };
    return harness_run(tests);
}
