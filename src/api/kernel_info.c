// Queries of kernels, their arguments, work-groups and sub-groups.
#include "api/info.h"
#include "state_tracker/kernel.h"

#include <CL/cl_ext.h>
#include <string.h>

static cl_int kernel_info(cl_kernel kernel, cl_kernel_info name, const struct info_reply *reply)
{
    switch (name) {
        INFO_STRING(CL_KERNEL_FUNCTION_NAME, kernel->info->name);
        INFO_VALUE(CL_KERNEL_NUM_ARGS, cl_uint, kernel->info->argument_count);
        INFO_VALUE(CL_KERNEL_REFERENCE_COUNT, cl_uint, handle_references(kernel));
        INFO_VALUE(CL_KERNEL_CONTEXT, cl_context, kernel->program->context);
        INFO_VALUE(CL_KERNEL_PROGRAM, cl_program, kernel->program);
        INFO_STRING(CL_KERNEL_ATTRIBUTES, kernel->info->attributes);
    }
    return reply_unknown(name);
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    REQUIRE(is_kernel(kernel), CL_INVALID_KERNEL, "not a kernel");
    return REPORT(kernel_info(kernel, param_name, INFO_REPLY));
}

static cl_int argument_info(const struct als_argument_info *argument, cl_kernel_arg_info name,
                            const struct info_reply *reply)
{
    static const cl_kernel_arg_address_qualifier spaces[] = {
        [ALS_ARGUMENT_VALUE] = CL_KERNEL_ARG_ADDRESS_PRIVATE,
        [ALS_ARGUMENT_GLOBAL] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
        [ALS_ARGUMENT_CONSTANT] = CL_KERNEL_ARG_ADDRESS_CONSTANT,
        [ALS_ARGUMENT_LOCAL] = CL_KERNEL_ARG_ADDRESS_LOCAL,
        [ALS_ARGUMENT_IMAGE] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
        [ALS_ARGUMENT_SAMPLER] = CL_KERNEL_ARG_ADDRESS_PRIVATE,
    };
    switch (name) {
        INFO_VALUE(CL_KERNEL_ARG_ADDRESS_QUALIFIER, cl_kernel_arg_address_qualifier, spaces[argument->kind]);
        INFO_VALUE(CL_KERNEL_ARG_ACCESS_QUALIFIER, cl_kernel_arg_access_qualifier, argument->access);
        INFO_STRING(CL_KERNEL_ARG_TYPE_NAME, argument->type_name);
        INFO_VALUE(CL_KERNEL_ARG_TYPE_QUALIFIER, cl_kernel_arg_type_qualifier, argument->qualifiers);
        INFO_STRING(CL_KERNEL_ARG_NAME, argument->name);
    }
    return reply_unknown(name);
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint arg_indx, cl_kernel_arg_info param_name,
                          size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    REQUIRE(is_kernel(kernel), CL_INVALID_KERNEL, "not a kernel");
    REQUIRE(arg_indx < kernel->info->argument_count, CL_INVALID_ARG_INDEX, "%s has no argument %u",
            kernel->info->name, arg_indx);
    REQUIRE(kernel->info->flags & ALS_KERNEL_HAS_ARGUMENT_INFO, CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
            "the program was not built with -cl-kernel-arg-info");
    return REPORT(argument_info(&kernel->info->arguments[arg_indx], param_name, INFO_REPLY));
}

static cl_int find_on_device(cl_kernel kernel, cl_device_id device, const struct kernel_on_device **on_device)
{
    REQUIRE(is_kernel(kernel), CL_INVALID_KERNEL, "not a kernel");
    if (!device) {
        REQUIRE(kernel->program->device_count == 1, CL_INVALID_DEVICE,
                "the kernel has several devices, and none was named");
        device = kernel->program->devices[0];
    }
    *on_device = is_device(device) ? kernel_for_device(kernel, device) : NULL;
    REQUIRE(*on_device, CL_INVALID_DEVICE, "not a device that the kernel was built for");
    return CL_SUCCESS;
}

static cl_int work_group_info(cl_kernel kernel, const struct kernel_on_device *on_device,
                              cl_kernel_work_group_info name, const struct info_reply *reply)
{
    const uint32_t *required = on_device->info->required_local_size;
    REQUIRE(name != CL_KERNEL_GLOBAL_WORK_SIZE, CL_INVALID_VALUE,
            "only built-in kernels have a global work size");
    // cl_intel_required_subgroup_size asks this of the spills that are known, and none are until code is
    // made.
    if (name == CL_KERNEL_SPILL_MEM_SIZE_INTEL &&
        device_offers(on_device->binary->root, ALS_FEATURE_REQUIRED_SUBGROUP_SIZE))
        return reply_bytes(reply, &(cl_ulong){0}, sizeof(cl_ulong));
    switch (name) {
        INFO_VALUE(CL_KERNEL_WORK_GROUP_SIZE, size_t, kernel_max_group_size(on_device));
        INFO_VALUE(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, size_t, required[0], required[1], required[2]);
        INFO_VALUE(CL_KERNEL_LOCAL_MEM_SIZE, cl_ulong, kernel_local_bytes(kernel, on_device));
        INFO_VALUE(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, size_t,
                   on_device->state->preferred_group_multiple);
        INFO_VALUE(CL_KERNEL_PRIVATE_MEM_SIZE, cl_ulong, on_device->info->private_bytes);
    }
    return reply_unknown(name);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info param_name,
                                size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    const struct kernel_on_device *on_device = NULL;
    TRY(find_on_device(kernel, device, &on_device));
    return REPORT(work_group_info(kernel, on_device, param_name, INFO_REPLY));
}

static size_t count_sub_groups(const struct kernel_on_device *kernel, size_t group_size)
{
    return group_size / kernel->state->sub_group_size + (group_size % kernel->state->sub_group_size != 0);
}

static bool holds_local_size(size_t bytes)
{
    return bytes && bytes <= 3 * sizeof(size_t) && bytes % sizeof(size_t) == 0;
}

static cl_int reply_for_range(const struct kernel_on_device *kernel, cl_kernel_sub_group_info name,
                              const void *input, size_t input_size, const struct info_reply *reply)
{
    REQUIRE(input && holds_local_size(input_size), CL_INVALID_VALUE, "the input must be one to three sizes");
    size_t local[3] = {1, 1, 1};
    memcpy(local, input, input_size);
    size_t items;
    REQUIRE(!__builtin_mul_overflow(local[0], local[1], &items) &&
                !__builtin_mul_overflow(items, local[2], &items),
            CL_INVALID_VALUE, "the local size overflows");
    size_t answer = name == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE ? count_sub_groups(kernel, items)
                                                                  : kernel->state->sub_group_size;
    return reply_bytes(reply, &answer, sizeof answer);
}

static cl_int reply_local_size(const struct kernel_on_device *kernel, const void *input, size_t input_size,
                               const struct info_reply *reply)
{
    size_t count;
    REQUIRE(input && input_size == sizeof count, CL_INVALID_VALUE,
            "the input must be a number of sub-groups");
    memcpy(&count, input, sizeof count);
    // The room for the answer says how many dimensions are wanted.
    size_t bytes = holds_local_size(reply->capacity) ? reply->capacity : 3 * sizeof(size_t);

    const uint32_t *required = kernel->info->required_local_size;
    size_t limit = kernel_max_group_size(kernel);
    size_t local[3] = {0};
    if (required[0]) {
        bool fits =
            (bytes > sizeof(size_t) || required[1] == 1) && (bytes == sizeof local || required[2] == 1);
        for (int axis = 0; axis < 3 && fits && count == count_sub_groups(kernel, limit); axis++)
            local[axis] = required[axis];
    } else if (count && count <= limit / kernel->state->sub_group_size &&
               count * kernel->state->sub_group_size <= kernel->binary->root->caps->max_local_size[0]) {
        local[0] = count * kernel->state->sub_group_size;
        local[1] = local[2] = 1;
    }
    return reply_bytes(reply, local, bytes);
}

static cl_int sub_group_info(const struct kernel_on_device *kernel, cl_kernel_sub_group_info name,
                             const void *input, size_t input_size, const struct info_reply *reply)
{
    switch (name) {
        INFO_VALUE(CL_KERNEL_MAX_NUM_SUB_GROUPS, size_t,
                   count_sub_groups(kernel, kernel_max_group_size(kernel)));
        INFO_VALUE(CL_KERNEL_COMPILE_NUM_SUB_GROUPS, size_t, 0);
        INFO_VALUE(CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, size_t, kernel->info->required_sub_group_size);
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return reply_for_range(kernel, name, input, input_size, reply);
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        return reply_local_size(kernel, input, input_size, reply);
    }
    return reply_unknown(name);
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info param_name,
                               size_t input_value_size, const void *input_value, size_t param_value_size,
                               void *param_value, size_t *param_value_size_ret)
{
    const struct kernel_on_device *on_device = NULL;
    TRY(find_on_device(kernel, device, &on_device));
    REQUIRE(device_offers(on_device->binary->root, ALS_FEATURE_C_SUBGROUPS), CL_INVALID_OPERATION,
            "the device has no sub-groups");
    return REPORT(sub_group_info(on_device, param_name, input_value, input_value_size, INFO_REPLY));
}

cl_int clGetKernelSubGroupInfoKHR(cl_kernel in_kernel, cl_device_id in_device,
                                  cl_kernel_sub_group_info param_name, size_t input_value_size,
                                  const void *input_value, size_t param_value_size, void *param_value,
                                  size_t *param_value_size_ret)
{
    return clGetKernelSubGroupInfo(in_kernel, in_device, param_name, input_value_size, input_value,
                                   param_value_size, param_value, param_value_size_ret);
}
