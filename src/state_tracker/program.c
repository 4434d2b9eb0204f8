#include "state_tracker/program.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void destroy_program(void *object)
{
    cl_program program = object;
    for (cl_uint index = 0; index < program->device_count; index++) {
        struct build *build = &program->builds[index];
        binary_release(build->binary);
        als_bytes_free(&build->options);
        als_bytes_free(&build->log);
        als_bytes_free(&build->spir);
        object_release(program->devices[index]);
    }
    free(program->builds);
    free((void *)program->devices);
    free(program->constants);
    als_bytes_free(&program->input);
    pthread_mutex_destroy(&program->lock);
    object_release(program->context);
}

cl_program program_create(cl_context context, enum program_origin origin, const cl_device_id *devices,
                          cl_uint device_count)
{
    cl_program program = object_create(OBJECT_PROGRAM, sizeof *program, destroy_program);
    if (!program)
        return NULL;
    program->context = object_retain(context);
    program->origin = origin;
    pthread_mutex_init(&program->lock, NULL);
    program->devices = (cl_device_id *)calloc(device_count, sizeof(cl_device_id));
    program->builds = calloc(device_count, sizeof *program->builds);
    if (!program->devices || !program->builds) {
        handle_release(program);
        return NULL;
    }
    program->device_count = device_count;
    for (cl_uint index = 0; index < device_count; index++) {
        program->devices[index] = object_retain(devices[index]);
        program->builds[index].status = CL_BUILD_NONE;
    }
    return program;
}

static bool is_llvm_bitcode(const void *bytes, size_t size)
{
    return size >= 4 && (memcmp(bytes, "BC\xc0\xde", 4) == 0 || memcmp(bytes, "\xde\xc0\x17\x0b", 4) == 0);
}

cl_int program_load_binary(cl_program program, cl_uint device_index, const void *bytes, size_t size,
                           struct als_bytes *log)
{
    cl_device_id device = program->devices[device_index];
    struct build *build = &program->builds[device_index];
    if (is_llvm_bitcode(bytes, size) && device_offers(device, ALS_FEATURE_SPIR)) {
        als_bytes_append(&build->spir, bytes, size);
        return build->spir.failed ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
    }

    struct als_program *compiled = als_program_read(bytes, size, log);
    if (!compiled)
        return errno == ENOMEM ? CL_OUT_OF_HOST_MEMORY : CL_INVALID_BINARY;
    if (strcmp(compiled->family, device->caps->target.family) != 0) {
        als_bytes_printf(log, "the binary is for a \"%s\" device, not a \"%s\" device", compiled->family,
                         device->caps->target.family);
        als_program_free(compiled);
        return CL_INVALID_BINARY;
    }
    build->binary = binary_create(device->root, compiled);
    return build->binary ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

static struct als_specialization_constant *find_or_add_constant(cl_program program, uint32_t id)
{
    for (size_t index = 0; index < program->constant_count; index++) {
        if (program->constants[index].id == id)
            return &program->constants[index];
    }
    void *grown = realloc(program->constants, (program->constant_count + 1) * sizeof *program->constants);
    if (!grown)
        return NULL;
    program->constants = grown;
    return &program->constants[program->constant_count++];
}

cl_int program_set_constant(cl_program program, uint32_t id, const void *value, size_t size)
{
    pthread_mutex_lock(&program->lock);
    struct als_specialization_constant *constant = find_or_add_constant(program, id);
    if (constant) {
        *constant = (struct als_specialization_constant){.id = id, .size = (uint32_t)size};
        memcpy(&constant->value, value, size);
    }
    pthread_mutex_unlock(&program->lock);
    return constant ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

int program_device_index(cl_program program, cl_device_id device)
{
    return device_find_nearest(device, program->devices, program->device_count);
}

static bool is_on_earlier_device(cl_program program, cl_uint device_index, const char *name)
{
    for (cl_uint index = 0; index < device_index; index++) {
        const struct binary *binary = program_executable(program, index);
        if (binary && binary_find_kernel(binary, name) >= 0)
            return true;
    }
    return false;
}

bool program_kernel_names(cl_program program, struct als_bytes *names, size_t *count)
{
    bool is_built = false;
    *count = 0;
    pthread_mutex_lock(&program->lock);
    for (cl_uint index = 0; index < program->device_count; index++) {
        const struct binary *binary = program_executable(program, index);
        if (!binary)
            continue;
        is_built = true;
        for (uint32_t kernel = 0; kernel < binary->program->kernel_count; kernel++) {
            const struct als_kernel_info *info = &binary->program->kernels[kernel];
            if (info->flags & ALS_KERNEL_INITIALIZER || is_on_earlier_device(program, index, info->name))
                continue;
            als_bytes_append(names, info->name, strlen(info->name) + 1);
            ++*count;
        }
    }
    pthread_mutex_unlock(&program->lock);
    return is_built;
}
