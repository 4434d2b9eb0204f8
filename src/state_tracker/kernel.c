#include "state_tracker/kernel.h"

#include <stdlib.h>
#include <string.h>

static void destroy_kernel(void *object)
{
    cl_kernel kernel = object;
    cl_program program = kernel->program;
    for (cl_uint index = 0; kernel->devices && index < program->device_count; index++)
        binary_release(kernel->devices[index].binary);
    free(kernel->devices);
    free(kernel->arguments);
    free((void *)kernel->indirect_pointers);
    pthread_mutex_lock(&program->lock);
    program->kernel_count--;
    pthread_mutex_unlock(&program->lock);
    object_release(program);
}

// Attaches a new kernel object to the program, and gives it the program's executables.
static cl_kernel attach_kernel(cl_program program)
{
    cl_kernel kernel = object_create(OBJECT_KERNEL, sizeof *kernel, destroy_kernel);
    if (!kernel)
        return NULL;
    kernel->program = object_retain(program);
    kernel->devices = calloc(program->device_count, sizeof *kernel->devices);
    pthread_mutex_lock(&program->lock);
    program->kernel_count++;
    for (cl_uint index = 0; kernel->devices && index < program->device_count; index++)
        kernel->devices[index].binary = binary_retain(program_executable(program, index));
    pthread_mutex_unlock(&program->lock);
    if (!kernel->devices) {
        handle_release(kernel);
        return NULL;
    }
    return kernel;
}

static bool have_same_arguments(const struct als_kernel_info *one, const struct als_kernel_info *other)
{
    if (one->argument_count != other->argument_count)
        return false;
    for (uint32_t index = 0; index < one->argument_count; index++) {
        const struct als_argument_info *left = &one->arguments[index];
        const struct als_argument_info *right = &other->arguments[index];
        if (left->kind != right->kind || left->size != right->size || left->access != right->access ||
            left->image_type != right->image_type || strcmp(left->type_name, right->type_name) != 0)
            return false;
    }
    return true;
}

static cl_int find_definitions(cl_kernel kernel, const char *name)
{
    bool is_missing_somewhere = false;
    for (cl_uint index = 0; index < kernel->program->device_count; index++) {
        struct kernel_on_device *on_device = &kernel->devices[index];
        if (!on_device->binary)
            continue;
        int found = binary_find_kernel(on_device->binary, name);
        if (found < 0) {
            is_missing_somewhere = true;
            continue;
        }
        on_device->info = &on_device->binary->program->kernels[found];
        if (!kernel->info)
            kernel->info = on_device->info;
        else if (!have_same_arguments(kernel->info, on_device->info))
            return CL_INVALID_KERNEL_DEFINITION;
        on_device->state = binary_compute_state(on_device->binary, (uint32_t)found);
        if (!on_device->state)
            return CL_OUT_OF_HOST_MEMORY;
    }
    if (kernel->info)
        return is_missing_somewhere ? CL_INVALID_KERNEL_DEFINITION : CL_SUCCESS;
    return is_missing_somewhere ? CL_INVALID_KERNEL_NAME : CL_INVALID_PROGRAM_EXECUTABLE;
}

static size_t value_size(const struct als_argument_info *argument)
{
    return argument->kind == ALS_ARGUMENT_VALUE ? argument->size : 0;
}

// The values share the allocation of the arguments.
static cl_int allocate_arguments(cl_kernel kernel)
{
    const struct als_kernel_info *info = kernel->info;
    for (uint32_t index = 0; index < info->argument_count; index++)
        kernel->value_bytes += value_size(&info->arguments[index]);
    kernel->arguments = calloc(1, info->argument_count * sizeof *kernel->arguments + kernel->value_bytes + 1);
    if (!kernel->arguments)
        return CL_OUT_OF_HOST_MEMORY;
    kernel->values = (char *)(kernel->arguments + info->argument_count);
    size_t offset = 0;
    for (uint32_t index = 0; index < info->argument_count; index++) {
        kernel->arguments[index].value_offset = offset;
        offset += value_size(&info->arguments[index]);
    }
    return CL_SUCCESS;
}

static void foresee_launches(cl_kernel kernel)
{
    for (cl_uint index = 0; index < kernel->program->device_count; index++) {
        const struct kernel_on_device *on_device = &kernel->devices[index];
        struct als_pipe_screen *screen = on_device->state ? on_device->binary->root->screen : NULL;
        if (screen && screen->foresee_launch)
            screen->foresee_launch(screen, on_device->state);
    }
}

cl_int kernel_create(cl_program program, const char *name, cl_kernel *kernel)
{
    cl_kernel created = attach_kernel(program);
    if (!created)
        return CL_OUT_OF_HOST_MEMORY;
    cl_int result = find_definitions(created, name);
    if (result == CL_SUCCESS)
        result = allocate_arguments(created);
    if (result != CL_SUCCESS) {
        handle_release(created);
        return result;
    }
    foresee_launches(created);
    *kernel = created;
    return CL_SUCCESS;
}

cl_kernel kernel_clone(cl_kernel original)
{
    cl_kernel kernel = attach_kernel(original->program);
    if (!kernel)
        return NULL;
    // A build for one more device may have ended since the original was made.
    for (cl_uint index = 0; index < kernel->program->device_count; index++) {
        binary_release(kernel->devices[index].binary);
        kernel->devices[index] = original->devices[index];
        binary_retain(kernel->devices[index].binary);
    }
    kernel->info = original->info;
    if (allocate_arguments(kernel) != CL_SUCCESS ||
        !kernel_set_indirect_pointers(kernel, (const void *)original->indirect_pointers,
                                      original->indirect_count)) {
        handle_release(kernel);
        return NULL;
    }
    memcpy(kernel->arguments, original->arguments, kernel->info->argument_count * sizeof *kernel->arguments);
    memcpy(kernel->values, original->values, kernel->value_bytes);
    return kernel;
}

bool kernel_set_indirect_pointers(cl_kernel kernel, const void *pointers, size_t count)
{
    // Otherwise every device reaches all of it at all times.
    if (!kernel->program->context->svm.has_copies)
        return true;
    void *copy = count ? calloc(count, sizeof(void *)) : NULL;
    if (count && !copy)
        return false;
    if (count)
        memcpy(copy, pointers, count * sizeof(void *));
    free((void *)kernel->indirect_pointers);
    kernel->indirect_pointers = (const void **)copy;
    kernel->indirect_count = count;
    return true;
}

const struct kernel_on_device *kernel_for_device(cl_kernel kernel, cl_device_id device)
{
    cl_program program = kernel->program;
    for (; device; device = device->parent) {
        for (cl_uint index = 0; index < program->device_count; index++) {
            if (program->devices[index] == device && kernel->devices[index].binary)
                return &kernel->devices[index];
        }
    }
    return NULL;
}

size_t kernel_max_group_size(const struct kernel_on_device *kernel)
{
    const uint32_t *required = kernel->info->required_local_size;
    size_t size;
    if (!required[0] || __builtin_mul_overflow((size_t)required[0] * required[1], required[2], &size))
        return kernel->state->max_group_size;
    return size < kernel->state->max_group_size ? size : kernel->state->max_group_size;
}

cl_ulong kernel_local_bytes(cl_kernel kernel, const struct kernel_on_device *on_device)
{
    cl_ulong bytes = on_device->info->local_bytes;
    for (uint32_t index = 0; index < kernel->info->argument_count; index++) {
        if (__builtin_add_overflow(bytes, kernel->arguments[index].local_bytes, &bytes))
            return CL_ULONG_MAX;
    }
    return bytes;
}
