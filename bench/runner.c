#include "runner.h"

#include "clock.h"
#include "paths.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool succeeded(struct runner *runner, cl_int status, const char *function)
{
    if (status != CL_SUCCESS)
        snprintf(runner->message, sizeof runner->message, "%s returned %d", function, status);
    return status == CL_SUCCESS;
}

#define CALL(function, ...) succeeded(runner, function(__VA_ARGS__), #function)

bool runner_open(struct runner *runner, cl_device_type type)
{
    *runner = (struct runner){0};
    if (clGetPlatformIDs(1, &runner->platform, NULL) != CL_SUCCESS) {
        snprintf(runner->message, sizeof runner->message, "the ICD loader finds no platform in it");
        return false;
    }
    if (clGetDeviceIDs(runner->platform, type, 1, &runner->device, NULL) != CL_SUCCESS) {
        snprintf(runner->message, sizeof runner->message, "it has no device of the type asked for");
        return false;
    }
    cl_int status;
    runner->context = clCreateContext(NULL, 1, &runner->device, NULL, NULL, &status);
    if (!succeeded(runner, status, "clCreateContext"))
        return false;
    runner->queue = clCreateCommandQueue(runner->context, runner->device, 0, &status);
    return succeeded(runner, status, "clCreateCommandQueue");
}

static void unload(struct runner *runner)
{
    if (runner->pinning && runner->host)
        clEnqueueUnmapMemObject(runner->queue, runner->pinning, runner->host, 0, NULL, NULL);
    if (runner->pinning) {
        clFinish(runner->queue);
        clReleaseMemObject(runner->pinning);
    } else {
        free(runner->host);
    }
    runner->host = runner->pinning = NULL;
    for (size_t i = 0; i < MAX_LAUNCHES; i++) {
        if (runner->kernels[i])
            clReleaseKernel(runner->kernels[i]);
        runner->kernels[i] = NULL;
    }
    for (size_t i = 0; i < MAX_BUFFERS; i++) {
        if (runner->buffers[i])
            clReleaseMemObject(runner->buffers[i]);
        runner->buffers[i] = NULL;
    }
    if (runner->program)
        clReleaseProgram(runner->program);
    runner->program = NULL;
}

void runner_close(struct runner *runner)
{
    unload(runner);
    if (runner->queue)
        clReleaseCommandQueue(runner->queue);
    if (runner->context)
        clReleaseContext(runner->context);
}

bool runner_describe(struct runner *runner)
{
    char platform[512], version[512], device[512];
    cl_uint units;
    if (!CALL(clGetPlatformInfo, runner->platform, CL_PLATFORM_NAME, sizeof platform, platform, NULL) ||
        !CALL(clGetDeviceInfo, runner->device, CL_DRIVER_VERSION, sizeof version, version, NULL) ||
        !CALL(clGetDeviceInfo, runner->device, CL_DEVICE_NAME, sizeof device, device, NULL) ||
        !CALL(clGetDeviceInfo, runner->device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL))
        return false;
    snprintf(runner->message, sizeof runner->message, "%s %s on %s, %u compute units", platform, version,
             device, units);
    return true;
}

bool runner_is_gpu(const struct runner *runner)
{
    cl_device_type type = 0;
    clGetDeviceInfo(runner->device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    return type & CL_DEVICE_TYPE_GPU;
}

// The caller frees the text.
static char *read_source(struct runner *runner)
{
    char name[NAME_MAX], path[PATH_MAX];
    snprintf(name, sizeof name, "kernels/%s.cl", runner->plan->program);
    path_beside_program(path, name);

    char *text = NULL;
    size_t capacity = 0;
    FILE *file = fopen(path, "re");
    if (!file || getdelim(&text, &capacity, '\0', file) < 0) {
        snprintf(runner->message, sizeof runner->message, "cannot read %s: %s", name, strerror(errno));
        free(text);
        text = NULL;
    }
    if (file)
        fclose(file);
    return text;
}

static void append_build_log(struct runner *runner)
{
    size_t size = 0, used = strlen(runner->message);
    clGetProgramBuildInfo(runner->program, runner->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log && clGetProgramBuildInfo(runner->program, runner->device, CL_PROGRAM_BUILD_LOG, size, log,
                                     NULL) == CL_SUCCESS)
        snprintf(runner->message + used, sizeof runner->message - used, "\n%s", log);
    free(log);
}

static bool build_program(struct runner *runner)
{
    char *source = read_source(runner);
    if (!source)
        return false;
    cl_int status;
    runner->program = clCreateProgramWithSource(runner->context, 1, (const char *[]){source}, NULL, &status);
    free(source);
    if (!succeeded(runner, status, "clCreateProgramWithSource"))
        return false;
    if (CALL(clBuildProgram, runner->program, 1, &runner->device, "", NULL, NULL))
        return true;
    append_build_log(runner);
    return false;
}

static bool create_kernel(struct runner *runner, size_t index)
{
    const struct launch *launches = runner->plan->launches;
    for (size_t earlier = 0; earlier < index; earlier++) {
        if (strcmp(launches[earlier].kernel, launches[index].kernel) == 0) {
            runner->kernels[index] = runner->kernels[earlier];
            return CALL(clRetainKernel, runner->kernels[index]);
        }
    }
    cl_int status;
    runner->kernels[index] = clCreateKernel(runner->program, launches[index].kernel, &status);
    return succeeded(runner, status, "clCreateKernel");
}

static bool create_image(struct runner *runner, size_t index)
{
    static const cl_image_format formats[] = {
        [PIXEL_GREY_BYTE] = {CL_R, CL_UNORM_INT8},
        [PIXEL_RGBA_BYTES] = {CL_RGBA, CL_UNORM_INT8},
        [PIXEL_GREY_FLOAT] = {CL_R, CL_FLOAT},
    };
    const struct buffer *buffer = &runner->plan->buffers[index];
    const struct image *image = &buffer->image;
    cl_image_desc shape = {image->depth > 1 ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D, image->width,
                           image->height, image->depth};
    cl_mem_flags flags = buffer->expected ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR;
    cl_int status;
    runner->buffers[index] = clCreateImage(runner->context, flags, &formats[image->pixel], &shape,
                                           buffer->expected ? NULL : buffer->initial, &status);
    return succeeded(runner, status, "clCreateImage");
}

static bool create_buffer(struct runner *runner, size_t index)
{
    const struct buffer *buffer = &runner->plan->buffers[index];
    if (buffer->image.width)
        return create_image(runner, index);
    cl_int status;
    if (buffer->initial && !buffer->expected) {
        runner->buffers[index] = clCreateBuffer(runner->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                                buffer->size, buffer->initial, &status);
    } else {
        runner->buffers[index] =
            clCreateBuffer(runner->context, CL_MEM_READ_WRITE, buffer->size + GUARD_BYTES, NULL, &status);
    }
    return succeeded(runner, status, "clCreateBuffer");
}

static bool prepare_transfer(struct runner *runner)
{
    const struct buffer *buffer = &runner->plan->buffers[0];
    cl_int status = CL_SUCCESS;
    if (runner->plan->transfer.is_pinned) {
        runner->pinning = clCreateBuffer(runner->context, CL_MEM_ALLOC_HOST_PTR, buffer->size, NULL, &status);
        if (status == CL_SUCCESS)
            runner->host =
                clEnqueueMapBuffer(runner->queue, runner->pinning, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                   buffer->size, 0, NULL, NULL, &status);
    } else if (!(runner->host = malloc(buffer->size))) {
        status = CL_OUT_OF_HOST_MEMORY;
    }
    if (runner->host)
        memcpy(runner->host, buffer->expected, buffer->size);
    return succeeded(runner, status, "allocating the host's memory");
}

bool runner_load(struct runner *runner, const struct plan *plan)
{
    unload(runner);
    runner->plan = plan;
    bool ok = plan->transfer.direction ? prepare_transfer(runner) : build_program(runner);
    for (size_t i = 0; ok && i < plan->launch_count; i++)
        ok = create_kernel(runner, i);
    for (size_t i = 0; ok && i < plan->buffer_count; i++)
        ok = create_buffer(runner, i);
    return ok;
}

static bool set_argument(struct runner *runner, cl_kernel kernel, cl_uint index,
                         const struct argument *argument)
{
    if (argument->kind == ARGUMENT_BUFFER) {
        const cl_mem *memory = &runner->buffers[argument->value.buffer - runner->plan->buffers];
        return CALL(clSetKernelArg, kernel, index, sizeof(cl_mem), (const void *)memory);
    }
    return CALL(clSetKernelArg, kernel, index, argument->size,
                argument->kind == ARGUMENT_VALUE ? &argument->value : NULL);
}

static bool enqueue_launch(struct runner *runner, size_t index)
{
    const struct launch *launch = &runner->plan->launches[index];
    cl_kernel kernel = runner->kernels[index];
    for (cl_uint i = 0; i < MAX_ARGUMENTS && launch->arguments[i].kind != ARGUMENT_END; i++) {
        if (!set_argument(runner, kernel, i, &launch->arguments[i]))
            return false;
    }
    cl_uint dimensions = 1;
    while (dimensions < 3 && launch->global[dimensions])
        dimensions++;
    return CALL(clEnqueueNDRangeKernel, runner->queue, kernel, dimensions, NULL, launch->global,
                launch->local[0] ? launch->local : NULL, 0, NULL, NULL);
}

static bool write_buffer(struct runner *runner, size_t index, const void *data, size_t size)
{
    const struct image *image = &runner->plan->buffers[index].image;
    if (image->width) {
        return CALL(clEnqueueWriteImage, runner->queue, runner->buffers[index], CL_TRUE, (size_t[3]){0},
                    (size_t[]){image->width, image->height, image->depth}, 0, 0, data, 0, NULL, NULL);
    }
    return CALL(clEnqueueWriteBuffer, runner->queue, runner->buffers[index], CL_TRUE, 0, size, data, 0, NULL,
                NULL);
}

// An image has no room for guard bytes, so those of its result stay as they are.
static bool read_result(struct runner *runner, size_t index)
{
    const struct buffer *buffer = &runner->plan->buffers[index];
    const struct image *image = &buffer->image;
    if (image->width) {
        return CALL(clEnqueueReadImage, runner->queue, runner->buffers[index], CL_TRUE, (size_t[3]){0},
                    (size_t[]){image->width, image->height, image->depth}, 0, 0, buffer->result, 0, NULL,
                    NULL);
    }
    return CALL(clEnqueueReadBuffer, runner->queue, runner->buffers[index], CL_TRUE, 0,
                buffer->size + GUARD_BYTES, buffer->result, 0, NULL, NULL);
}

static bool transfer(struct runner *runner)
{
    size_t size = runner->plan->buffers[0].size;
    if (runner->plan->transfer.direction == TRANSFER_WRITE)
        return write_buffer(runner, 0, runner->host, size);
    return CALL(clEnqueueReadBuffer, runner->queue, runner->buffers[0], CL_TRUE, 0, size, runner->host, 0,
                NULL, NULL);
}

bool runner_time(struct runner *runner, double *seconds)
{
    const struct plan *plan = runner->plan;
    bool ok = true;
    for (size_t i = 0; ok && i < plan->buffer_count; i++) {
        const struct buffer *buffer = &plan->buffers[i];
        if (buffer->initial && buffer->expected)
            ok = write_buffer(runner, i, buffer->initial, buffer->size) && CALL(clFinish, runner->queue);
    }

    double start = seconds_now();
    for (unsigned repeat = 1; ok && repeat <= plan->repeats; repeat++) {
        ok = !plan->transfer.direction || transfer(runner);
        for (size_t i = 0; ok && i < plan->launch_count; i++)
            ok = enqueue_launch(runner, i);
        if (ok && (plan->finish_each || repeat == plan->repeats))
            ok = CALL(clFinish, runner->queue);
    }
    *seconds = (seconds_now() - start) / plan->repeats;
    return ok;
}

bool runner_fetch_results(struct runner *runner)
{
    const struct plan *plan = runner->plan;
    bool ok = true;
    for (size_t i = 0; ok && i < plan->buffer_count; i++) {
        const struct buffer *buffer = &plan->buffers[i];
        size_t size = buffer->size + GUARD_BYTES;
        // This also wipes what the implementation before this one left in the shared results.
        if (buffer->expected)
            ok = write_buffer(runner, i, memset(buffer->result, POISON, size), size);
    }
    bool reads = plan->transfer.direction == TRANSFER_READ;
    if (reads)
        memset(runner->host, POISON, plan->buffers[0].size);
    double seconds;
    ok = ok && runner_time(runner, &seconds);
    for (size_t i = 0; ok && i < plan->buffer_count; i++) {
        if (plan->buffers[i].expected)
            ok = read_result(runner, i);
    }
    if (reads)
        memcpy(plan->buffers[0].result, runner->host, plan->buffers[0].size);
    return ok;
}
