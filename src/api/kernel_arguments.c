// Setting a kernel's arguments. A call that fails leaves the argument as it was.
#include "api/require.h"
#include "state_tracker/kernel.h"
#include "state_tracker/sampler.h"

#include <string.h>

// The application's pointer need not be aligned.
static void *read_handle(const void *value)
{
    void *handle = NULL;
    if (value)
        memcpy((void *)&handle, value, sizeof handle);
    return handle;
}

static cl_int set_value(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    const struct als_argument_info *info = &kernel->info->arguments[index];
    REQUIRE(value, CL_INVALID_ARG_VALUE, "argument %u has no value", index);
    REQUIRE(size == info->size, CL_INVALID_ARG_SIZE, "argument %u (%s) has %u bytes, not %zu", index,
            info->type_name, info->size, size);
    memcpy(kernel->values + kernel->arguments[index].value_offset, value, size);
    return CL_SUCCESS;
}

static cl_int set_buffer(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    REQUIRE(size == sizeof(cl_mem), CL_INVALID_ARG_SIZE, "argument %u is a cl_mem, not %zu bytes", index,
            size);
    cl_mem buffer = read_handle(value);
    REQUIRE(!buffer || is_buffer(buffer), CL_INVALID_MEM_OBJECT, "argument %u must be a buffer", index);
    REQUIRE(!buffer || buffer->context == kernel->program->context, CL_INVALID_CONTEXT,
            "the buffer for argument %u is of another context", index);
    kernel->arguments[index].memory = buffer;
    kernel->arguments[index].svm_pointer = NULL;
    return CL_SUCCESS;
}

static cl_int set_local(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    REQUIRE(!value, CL_INVALID_ARG_VALUE, "argument %u is local memory, which takes no value", index);
    REQUIRE(size, CL_INVALID_ARG_SIZE, "argument %u is local memory, which cannot be empty", index);
    kernel->arguments[index].local_bytes = size;
    return CL_SUCCESS;
}

static cl_int set_image(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    const struct als_argument_info *info = &kernel->info->arguments[index];
    REQUIRE(size == sizeof(cl_mem), CL_INVALID_ARG_SIZE, "argument %u is a cl_mem, not %zu bytes", index,
            size);
    cl_mem image = read_handle(value);
    REQUIRE(is_image(image) && image->type == info->image_type, CL_INVALID_MEM_OBJECT,
            "argument %u must be an %s", index, info->type_name);
    REQUIRE(image->context == kernel->program->context, CL_INVALID_CONTEXT,
            "the image for argument %u is of another context", index);
    REQUIRE(info->access != CL_KERNEL_ARG_ACCESS_READ_ONLY || !(image->flags & CL_MEM_WRITE_ONLY),
            CL_INVALID_ARG_VALUE, "argument %u is read, but the image is write-only", index);
    REQUIRE(info->access != CL_KERNEL_ARG_ACCESS_WRITE_ONLY || !(image->flags & CL_MEM_READ_ONLY),
            CL_INVALID_ARG_VALUE, "argument %u is written, but the image is read-only", index);
    kernel->arguments[index].memory = image;
    return CL_SUCCESS;
}

static cl_int set_sampler(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    REQUIRE(size == sizeof(cl_sampler), CL_INVALID_ARG_SIZE, "argument %u is a cl_sampler, not %zu bytes",
            index, size);
    cl_sampler sampler = read_handle(value);
    REQUIRE(is_sampler(sampler), CL_INVALID_SAMPLER, "argument %u must be a sampler", index);
    REQUIRE(sampler->context == kernel->program->context, CL_INVALID_CONTEXT,
            "the sampler for argument %u is of another context", index);
    kernel->arguments[index].sampler = sampler->bits;
    return CL_SUCCESS;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    switch (kernel->info->arguments[index].kind) {
    case ALS_ARGUMENT_GLOBAL:
    case ALS_ARGUMENT_CONSTANT:
        return set_buffer(kernel, index, size, value);
    case ALS_ARGUMENT_LOCAL:
        return set_local(kernel, index, size, value);
    case ALS_ARGUMENT_IMAGE:
        return set_image(kernel, index, size, value);
    case ALS_ARGUMENT_SAMPLER:
        return set_sampler(kernel, index, size, value);
    case ALS_ARGUMENT_VALUE:
        break;
    }
    return set_value(kernel, index, size, value);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value)
{
    REQUIRE(is_kernel(kernel), CL_INVALID_KERNEL, "not a kernel");
    REQUIRE(arg_index < kernel->info->argument_count, CL_INVALID_ARG_INDEX, "%s has no argument %u",
            kernel->info->name, arg_index);
    TRY(set_argument(kernel, arg_index, arg_size, arg_value));
    kernel->arguments[arg_index].is_set = true;
    return CL_SUCCESS;
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint arg_index, const void *arg_value)
{
    REQUIRE(is_kernel(kernel), CL_INVALID_KERNEL, "not a kernel");
    REQUIRE(kernel->program->context->svm_capabilities, CL_INVALID_OPERATION,
            "no device in the context has shared virtual memory");
    REQUIRE(arg_index < kernel->info->argument_count, CL_INVALID_ARG_INDEX, "%s has no argument %u",
            kernel->info->name, arg_index);
    enum als_argument_kind kind = kernel->info->arguments[arg_index].kind;
    REQUIRE(kind == ALS_ARGUMENT_GLOBAL || kind == ALS_ARGUMENT_CONSTANT, CL_INVALID_ARG_VALUE,
            "argument %u is not a global or constant pointer", arg_index);
    kernel->arguments[arg_index] = (struct kernel_argument){.is_set = true, .svm_pointer = arg_value};
    return CL_SUCCESS;
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info param_name, size_t param_value_size,
                           const void *param_value)
{
    REQUIRE(is_kernel(kernel), CL_INVALID_KERNEL, "not a kernel");
    REQUIRE(param_name == CL_KERNEL_EXEC_INFO_SVM_PTRS ||
                param_name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM,
            CL_INVALID_VALUE, "unknown name 0x%x", param_name);
    REQUIRE(param_value || !param_value_size, CL_INVALID_VALUE, "no value");
    if (param_name == CL_KERNEL_EXEC_INFO_SVM_PTRS) {
        REQUIRE(kernel->program->context->svm_capabilities, CL_INVALID_OPERATION,
                "no device in the context has shared virtual memory");
        REQUIRE(param_value_size % sizeof(void *) == 0, CL_INVALID_VALUE,
                "%zu bytes are not a whole number of pointers", param_value_size);
        REQUIRE(kernel_set_indirect_pointers(kernel, param_value, param_value_size / sizeof(void *)),
                CL_OUT_OF_HOST_MEMORY, "out of memory");
        return CL_SUCCESS;
    }
    cl_bool is_wanted;
    REQUIRE(param_value_size == sizeof is_wanted, CL_INVALID_VALUE, "the value must be a cl_bool");
    memcpy(&is_wanted, param_value, sizeof is_wanted);
    REQUIRE(!is_wanted || kernel->program->context->svm_capabilities & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM,
            CL_INVALID_OPERATION, "no device in the context can reach system allocations");
    return CL_SUCCESS;
}
