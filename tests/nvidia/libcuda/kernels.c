// Modules, launches and textures.
#include "alsike/compiler/ptx_abi.h"
#include "nvidia/libcuda/model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_SHARED_BYTES (48 << 10)

// A module and its one function.
struct cuda_function_handle {
    unsigned number;
    unsigned shared_bytes;
};

static void write_log(const char *text, unsigned count, const int *options, void **values)
{
    char *log = NULL;
    size_t size = 0;
    for (unsigned i = 0; i < count; i++) {
        if (options[i] == CUDA_JIT_LOG)
            log = values[i];
        if (options[i] == CUDA_JIT_LOG_BYTES)
            size = (uintptr_t)values[i];
    }
    snprintf(log, log ? size : 0, "%s", text);
}

cuda_result cuModuleLoadDataEx(cuda_module *module, const void *text, unsigned count, int *options,
                               void **values)
{
    CALL(NEEDS_CONTEXT | NEEDS_MEMORY);
    if (!strstr(text, ".entry " ALS_PTX_ENTRY_NAME) || strstr(text, "no.such.instruction")) {
        write_log("ptxas: unknown instruction no.such.instruction", count, options, values);
        return INVALID_PTX;
    }
    stall();
    cuda_function function = malloc(sizeof *function);
    *function = (struct cuda_function_handle){(unsigned)++test_cuda.modules_loaded, DEFAULT_SHARED_BYTES};
    *module = (cuda_module)function;
    test_cuda.live_objects++;
    return CUDA_OK;
}

static cuda_result destroy_after_stall(void *object)
{
    CALL(NEEDS_CONTEXT);
    stall();
    free(object);
    test_cuda.live_objects--;
    return CUDA_OK;
}

cuda_result cuModuleUnload(cuda_module module)
{
    return destroy_after_stall(module);
}

cuda_result cuModuleGetFunction(cuda_function *function, cuda_module module, const char *name)
{
    CALL(NEEDS_CONTEXT | NEEDS_MEMORY);
    *function = (cuda_function)module;
    return strcmp(name, ALS_PTX_ENTRY_NAME) == 0 ? CUDA_OK : CUDA_INVALID_VALUE;
}

cuda_result cuFuncGetAttribute(int *value, int attribute, cuda_function function)
{
    (void)attribute, (void)function;
    *value = 0;
    return CUDA_OK;
}

cuda_result cuFuncSetAttribute(cuda_function function, int attribute, int value)
{
    CALL(NEEDS_CONTEXT);
    function->shared_bytes = (unsigned)value;
    return attribute == CUDA_FUNCTION_DYNAMIC_SHARED ? CUDA_OK : CUDA_INVALID_VALUE;
}

cuda_result cuLaunchKernel(cuda_function function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                           unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                           cuda_stream stream, void **parameters, void **extra)
{
    CALL(NEEDS_CONTEXT | NEEDS_MEMORY);
    if (blocks_x - 1 >= INT32_MAX || blocks_y - 1 >= UINT16_MAX || blocks_z - 1 >= UINT16_MAX ||
        threads_z > 64 || (threads_x * threads_y * threads_z) - 1 >= 1024 ||
        shared_bytes > function->shared_bytes || !parameters[0] || extra)
        return CUDA_INVALID_VALUE;
    if (test_cuda.on_launch)
        test_cuda.on_launch(&(struct test_launch){
            function->number, {blocks_x, blocks_y, blocks_z}, {threads_x, threads_y, threads_z}});
    struct operation *operation = calloc(1, sizeof *operation);
    operation->is_kernel = true;
    enqueue(stream, operation);
    return CUDA_OK;
}

static size_t texel_bytes(int format, unsigned channels)
{
    size_t bytes = format == CUDA_UINT8 || format == CUDA_INT8                            ? 1
                   : format == CUDA_UINT16 || format == CUDA_INT16 || format == CUDA_HALF ? 2
                                                                                          : 4;
    return bytes * channels;
}

cuda_result cuArray3DCreate_v2(cuda_array *array, const struct cuda_array_shape *shape)
{
    CALL(NEEDS_CONTEXT | NEEDS_MEMORY);
    *array = malloc(sizeof **array);
    **array = (struct cuda_array_handle){{shape->size[0] * texel_bytes(shape->format, shape->channels),
                                          shape->size[1], shape->size[2] ? shape->size[2] : 1}};
    test_cuda.live_objects++;
    return CUDA_OK;
}

cuda_result cuArrayDestroy(cuda_array array)
{
    return destroy_after_stall(array);
}

static bool are_readable(const struct cuda_texels *texels)
{
    if (texels->type == CUDA_TEXELS_IN_ARRAY)
        return texels->array;
    if (texels->address % 512)
        return false;
    if (texels->type == CUDA_TEXELS_IN_LINE)
        return device_bytes(texels->address, texels->width);
    return texels->row_pitch % 32 == 0 &&
           texels->width * texel_bytes(texels->format, texels->channels) <= texels->row_pitch &&
           device_bytes(texels->address, texels->height * texels->row_pitch);
}

cuda_result cuTexObjectCreate(cuda_texture *texture, const struct cuda_texels *texels,
                              const struct cuda_sampling *sampling, const void *view)
{
    CALL(NEEDS_CONTEXT | NEEDS_MEMORY);
    bool blends_integers = sampling->filter == CUDA_FILTER_LINEAR && sampling->flags & CUDA_TEXTURE_INTEGERS;
    if (!are_readable(texels) || blends_integers || view)
        return CUDA_INVALID_VALUE;
    *texture = (cuda_texture)++test_cuda.live_objects;
    return CUDA_OK;
}

cuda_result cuTexObjectDestroy(cuda_texture texture)
{
    CALL(NEEDS_CONTEXT);
    test_cuda.live_objects--;
    return texture ? CUDA_OK : CUDA_INVALID_VALUE;
}
