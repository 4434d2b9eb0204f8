// Under a drm-shim, which executes nothing: every kernel in the files matching the arguments becomes the
// chip's machine code, and its launch reaches the kernel driver. Needs ALSIKE_DEBUG=kernels.
#include "faulty_gpu.h"
#include "harness/harness.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_KERNELS = 64,
    MAX_VALUE_BYTES = 128,
};

static char *read_text(struct harness *cl, FILE *file)
{
    assert_non_null(file);
    assert_int_equal(fseek(file, 0, SEEK_END), 0);
    size_t size = ftell(file);
    char *text = harness_allocate(cl, size + 1);
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    assert_int_equal(fread(text, 1, size, file), size);
    fclose(file);
    return text;
}

// Gives what the library said meanwhile.
static cl_program build_aloud(struct harness *cl, const char *source, const char **messages)
{
    int capture = memfd_create("messages", 0);
    int saved = dup(STDERR_FILENO);
    assert_true(capture >= 0 && saved >= 0 && dup2(capture, STDERR_FILENO) >= 0);
    cl_int status;
    cl_program program = harness_try_build(cl, source, "-cl-kernel-arg-info", &status);
    dup2(saved, STDERR_FILENO);
    close(saved);
    *messages = read_text(cl, fdopen(capture, "r"));
    if (status != CL_SUCCESS)
        fail_msg("%s", harness_build_log(cl, program));
    return program;
}

static long reported_code_bytes(const char *messages, const char *kernel)
{
    char start[300];
    snprintf(start, sizeof start, "kernels: %s, for ", kernel);
    assert_contains(messages, start);
    const char *line = strstr(messages, start);
    const char *labels[] = {"Code Size: ", ", bytes: "}; // radeonsi's, nouveau's
    for (int i = 0; i < 2; i++) {
        const char *label = memmem(line, strcspn(line, "\n"), labels[i], strlen(labels[i]));
        if (label)
            return strtol(label + strlen(labels[i]), NULL, 10);
    }
    return 0;
}

static void set_image(struct harness *cl, cl_kernel kernel, cl_uint index, bool is_3d, cl_mem *image)
{
    const cl_image_desc shape = {is_3d ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D, 16, 16,
                                 is_3d ? 4 : 0};
    cl_int status;
    *image = clCreateImage(cl->context, 0, &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, &shape, NULL, &status);
    assert_cl_success(status);
    harness_set_buffer(kernel, index, *image);
}

// Gives an image that the caller releases, or NULL.
static cl_mem set_some_argument(struct harness *cl, cl_kernel kernel, cl_uint index, cl_sampler sampler)
{
    cl_kernel_arg_address_qualifier space;
    char type[256];
    assert_cl_success(
        clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL));
    assert_cl_success(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL));
    cl_mem image = NULL;
    if (strstr(type, "image") == type) {
        set_image(cl, kernel, index, strcmp(type, "image3d_t") == 0, &image);
    } else if (strcmp(type, "sampler_t") == 0) {
        harness_set_value(kernel, index, cl_sampler, sampler);
    } else if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
        harness_set_local(kernel, index, 1024);
    } else if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
        harness_set_buffer(kernel, index, harness_buffer(cl, 4096, NULL));
    } else {
        size_t size = 1;
        while (clSetKernelArg(kernel, index, size, (char[MAX_VALUE_BYTES]){0}) != CL_SUCCESS)
            assert_true(++size <= MAX_VALUE_BYTES);
    }
    return image;
}

static void submit(struct harness *cl, cl_kernel kernel)
{
    cl_uint count;
    cl_mem images[MAX_KERNELS];
    cl_sampler sampler = clCreateSampler(cl->context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR, NULL);
    assert_cl_success(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    assert_true(count <= MAX_KERNELS);
    for (cl_uint i = 0; i < count; i++)
        images[i] = set_some_argument(cl, kernel, i, sampler);
    size_t required[3];
    assert_cl_success(clGetKernelWorkGroupInfo(kernel, cl->device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                               sizeof required, required, NULL));
    const size_t *size = required[0] ? required : (size_t[]){64, 1, 1};

    // The first launch also brings the buffers over, so only the second shows that a launch is submitted.
    harness_launch(cl, kernel, 3, size, size);
    unsigned before = count_submissions();
    harness_launch(cl, kernel, 3, size, size);
    assert_true(count_submissions() > before);
    for (cl_uint i = 0; i < count; i++)
        assert_true(!images[i] || clReleaseMemObject(images[i]) == CL_SUCCESS);
    assert_cl_success(clReleaseSampler(sampler));
}

static void compiles_and_submits(void **state)
{
    struct harness *cl = *state;
    const char *messages;
    cl_program program = build_aloud(cl, read_text(cl, fopen(cl->parameter, "re")), &messages);
    cl_kernel kernels[MAX_KERNELS];
    cl_uint count;
    assert_cl_success(clCreateKernelsInProgram(program, MAX_KERNELS, kernels, &count));
    assert_true(count > 0);
    for (cl_uint i = 0; i < count; i++) {
        char name[256];
        assert_cl_success(clGetKernelInfo(kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL));
        assert_true(reported_code_bytes(messages, name) > 0);
        submit(cl, kernels[i]);
        assert_cl_success(clReleaseKernel(kernels[i]));
    }
}

int main(int count, char **arguments)
{
    glob_t files;
    bool found = count > 1;
    for (int i = 1; found && i < count; i++)
        found = glob(arguments[i], i > 1 ? GLOB_APPEND : 0, NULL, &files) == 0;
    if (!found) {
        fprintf(stderr, "usage: shimmed_kernels 'FOLDER/*.cl'...\n");
        return EXIT_FAILURE;
    }
    struct CMUnitTest tests[files.gl_pathc];
    for (size_t i = 0; i < files.gl_pathc; i++)
        tests[i] = (struct CMUnitTest){basename(files.gl_pathv[i]), compiles_and_submits,
                                       .initial_state = files.gl_pathv[i]};
    int status = harness_run_tests(tests, files.gl_pathc);
    globfree(&files);
    return status;
}
