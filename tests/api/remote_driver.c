// A driver for tests that behaves as a discrete GPU does: two devices whose memory the host cannot reach, no
// copy or clear, and transfers that happen only when their fence is waited for. Kernels run on the CPU
// driver.
#include "remote_driver.h"
#include "alsike/pipe/context.h"
#include "alsike/pipe/screen.h"
#include "pipe_drivers/cpu/screen.h"

#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>

struct remote_controls remote_controls;

static struct als_pipe_screen *cpu;

struct remote_resource {
    struct als_pipe_resource base;
    struct als_pipe_resource *inner;
};

// A fence is the list of transfers that it stands for, newest first.
struct als_pipe_fence {
    struct als_pipe_fence *earlier;
    void *to;
    const void *from;
    size_t size;
};

struct remote_context {
    struct als_pipe_context base;
    struct als_pipe_context *inner;
    struct als_pipe_fence *recorded;
};

static struct als_pipe_resource *inner(struct als_pipe_resource *resource)
{
    return resource ? ((struct remote_resource *)resource)->inner : NULL;
}

static struct als_pipe_resource *resource_create(struct als_pipe_screen *screen,
                                                 const struct als_pipe_resource *template)
{
    (void)screen;
    struct remote_resource *resource = remote_controls.refuses_memory ? NULL : malloc(sizeof *resource);
    if (!resource)
        return NULL;
    *resource = (struct remote_resource){
        {template->size}, cpu->resource_create(cpu, &(struct als_pipe_resource){template->size})};
    if (!resource->inner) {
        free(resource);
        return NULL;
    }
    memset(resource->inner->host_address, 0xcd, template->size);
    remote_controls.resources++;
    return &resource->base;
}

static void resource_destroy(struct als_pipe_screen *screen, struct als_pipe_resource *resource)
{
    (void)screen;
    cpu->resource_destroy(cpu, inner(resource));
    free(resource);
    remote_controls.resources--;
}

static enum als_pipe_status record(struct als_pipe_context *base, void *to, const void *from, size_t size)
{
    struct remote_context *context = (struct remote_context *)base;
    struct als_pipe_fence *transfer = malloc(sizeof *transfer);
    if (!transfer)
        return ALS_PIPE_NO_HOST_MEMORY;
    *transfer = (struct als_pipe_fence){context->recorded, to, from, size};
    context->recorded = transfer;
    return ALS_PIPE_OK;
}

static void carry_out(struct als_pipe_fence *newest, bool drops)
{
    struct als_pipe_fence *oldest = NULL;
    for (struct als_pipe_fence *next; newest; newest = next) {
        next = newest->earlier;
        newest->earlier = oldest;
        oldest = newest;
    }
    for (struct als_pipe_fence *next; oldest; oldest = next) {
        next = oldest->earlier;
        if (!drops)
            memcpy(oldest->to, oldest->from, oldest->size);
        free(oldest);
    }
}

static enum als_pipe_status read_bytes(struct als_pipe_context *context, void *destination,
                                       struct als_pipe_resource *source, size_t offset, size_t size)
{
    remote_controls.bytes_read += size;
    return record(context, destination, (char *)inner(source)->host_address + offset, size);
}

static enum als_pipe_status write_bytes(struct als_pipe_context *context,
                                        struct als_pipe_resource *destination, size_t offset,
                                        const void *source, size_t size)
{
    remote_controls.bytes_written += size;
    return record(context, (char *)inner(destination)->host_address + offset, source, size);
}

static enum als_pipe_status launch_grid(struct als_pipe_context *base, struct als_pipe_compute_state *state,
                                        const struct als_pipe_launch *launch)
{
    struct remote_context *context = (struct remote_context *)base;
    carry_out(context->recorded, false);
    context->recorded = NULL;
    uint32_t count = state->program->kernels[state->kernel].argument_count;
    struct als_pipe_argument *arguments = calloc(count + 1, sizeof *arguments);
    if (!arguments)
        return ALS_PIPE_NO_HOST_MEMORY;
    for (uint32_t i = 0; i < count; i++) {
        arguments[i] = launch->arguments[i];
        arguments[i].resource = inner(arguments[i].resource);
    }
    struct als_pipe_launch forwarded = *launch;
    forwarded.arguments = arguments;
    forwarded.printf_buffer = inner(launch->printf_buffer);
    forwarded.program_variables = inner(launch->program_variables);
    enum als_pipe_status status = context->inner->launch_grid(context->inner, state, &forwarded);
    free(arguments);
    return status;
}

static enum als_pipe_status flush(struct als_pipe_context *base, struct als_pipe_fence **fence)
{
    struct remote_context *context = (struct remote_context *)base;
    *fence = context->recorded;
    context->recorded = NULL;
    return ALS_PIPE_OK;
}

static enum als_pipe_status fence_finish(struct als_pipe_screen *screen, struct als_pipe_fence *fence,
                                         struct als_bytes *reason)
{
    (void)screen, (void)reason;
    bool fails = remote_controls.fails_fences;
    carry_out(fence, fails);
    return fails ? ALS_PIPE_DEVICE_LOST : ALS_PIPE_OK;
}

static const char *last_error(struct als_pipe_context *base)
{
    struct als_pipe_context *context = ((struct remote_context *)base)->inner;
    return context->last_error(context);
}

static void context_destroy(struct als_pipe_context *base)
{
    struct remote_context *context = (struct remote_context *)base;
    context->inner->destroy(context->inner);
    free(context);
}

static struct als_pipe_context *context_create(struct als_pipe_screen *screen)
{
    struct remote_context *context = calloc(1, sizeof *context);
    if (!context || !(context->inner = cpu->context_create(cpu))) {
        free(context);
        return NULL;
    }
    context->base = (struct als_pipe_context){.screen = screen,
                                              .destroy = context_destroy,
                                              .launch_grid = launch_grid,
                                              .read = read_bytes,
                                              .write = write_bytes,
                                              .flush = flush,
                                              .last_error = last_error};
    return &context->base;
}

static struct als_pipe_compute_state *create_compute_state(struct als_pipe_screen *screen,
                                                           const struct als_pipe_compute_state *template)
{
    (void)screen;
    return cpu->create_compute_state(cpu, template);
}

static void delete_compute_state(struct als_pipe_screen *screen, struct als_pipe_compute_state *state)
{
    (void)screen;
    cpu->delete_compute_state(cpu, state);
}

static void suggest_local_size(struct als_pipe_screen *screen, const struct als_pipe_compute_state *state,
                               struct als_pipe_grid *grid)
{
    (void)screen;
    cpu->suggest_local_size(cpu, state, grid);
}

// The platform probes one driver at a time.
static size_t probe_cpu(struct als_pipe_screen **screens, size_t capacity)
{
    if (!cpu && !cpu_driver.probe(&cpu, 1))
        return 0;
    screens[0] = cpu;
    return capacity ? 1 : 0;
}

static size_t probe_remote(struct als_pipe_screen **screens, size_t capacity)
{
    static const struct als_pipe_format formats[] = {
        {CL_R, CL_UNSIGNED_INT8},   {CL_R, CL_UNSIGNED_INT32},    {CL_RG, CL_SIGNED_INT16},
        {CL_RG, CL_HALF_FLOAT},     {CL_RGBA, CL_UNORM_INT8},     {CL_RGBA, CL_SNORM_INT8},
        {CL_BGRA, CL_UNORM_INT8},   {CL_sRGBA, CL_UNORM_INT8},    {CL_RA, CL_FLOAT},
        {CL_DEPTH, CL_UNORM_INT16}, {CL_RGB, CL_UNORM_SHORT_565},
    };
    static struct als_pipe_caps caps;
    static struct als_pipe_screen devices[2];
    remote_controls.probes++;
    if (capacity < 2 || !probe_cpu(screens, 1))
        return 0;
    caps = *cpu->caps;
    caps.name = "Remote test device";
    caps.type = CL_DEVICE_TYPE_GPU;
    caps.shares_host_memory = caps.runs_native_kernels = false;
    caps.svm_capabilities = 0;
    caps.images = (struct als_pipe_image_caps){
        formats, sizeof formats / sizeof *formats, 8192, 2048, 256, 65536, 8, 16, 1};
    for (size_t i = 0; i < 2; i++) {
        devices[i] = (struct als_pipe_screen){.caps = &caps,
                                              .context_create = context_create,
                                              .resource_create = resource_create,
                                              .resource_destroy = resource_destroy,
                                              .create_compute_state = create_compute_state,
                                              .delete_compute_state = delete_compute_state,
                                              .suggest_local_size = suggest_local_size,
                                              .fence_finish = fence_finish};
        screens[i] = &devices[i];
    }
    return 2;
}

static const struct als_pipe_driver remote = {"remote", CL_DEVICE_TYPE_GPU, probe_remote};
static const struct als_pipe_driver shared_cpu = {"cpu", CL_DEVICE_TYPE_CPU, probe_cpu};

const struct als_pipe_driver *const als_pipe_drivers[] = {&remote, &shared_cpu, NULL};
