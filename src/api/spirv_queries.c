// cl_khr_spirv_queries: what a SPIR-V module may use, which follows from the device's features as the OpenCL
// SPIR-V environment specification says.
#include "api/newer_tokens.h"
#include "api/platform.h"

#include <string.h>

#define EVERY_DEVICE "cl_khr_il_program"

static const struct {
    const char *feature;
    cl_uint capability;
    const char *extension; // that defines the capability
    const char *second_feature;
} rows[] = {
    {EVERY_DEVICE, 4},                                  // Addresses
    {EVERY_DEVICE, 5},                                  // Linkage
    {EVERY_DEVICE, 6},                                  // Kernel
    {EVERY_DEVICE, 7},                                  // Vector16
    {EVERY_DEVICE, 8},                                  // Float16Buffer
    {EVERY_DEVICE, 22},                                 // Int16
    {EVERY_DEVICE, 39},                                 // Int8
    {"cl_khr_fp16", 9},                                 // Float16
    {"cl_khr_fp64", 10},                                // Float64
    {"__opencl_c_int64", 11},                           // Int64
    {"cl_khr_int64_base_atomics", 12},                  // Int64Atomics
    {"__opencl_c_images", 13},                          // ImageBasic
    {"__opencl_c_images", 20},                          // LiteralSampler
    {"__opencl_c_images", 43},                          // Sampled1D
    {"__opencl_c_images", 44},                          // Image1D
    {"__opencl_c_images", 46},                          // SampledBuffer
    {"__opencl_c_images", 47},                          // ImageBuffer
    {"__opencl_c_read_write_images", 14},               // ImageReadWrite
    {"__opencl_c_generic_address_space", 38},           // GenericPointer
    {"__opencl_c_work_group_collective_functions", 18}, // Groups
    {"__opencl_c_subgroups", 18},                       // Groups
    {"__opencl_c_subgroups", 58},                       // SubgroupDispatch
    {"cl_khr_subgroup_non_uniform_vote", 61},           // GroupNonUniform
    {"cl_khr_subgroup_non_uniform_vote", 62},           // GroupNonUniformVote
    {"cl_khr_subgroup_non_uniform_arithmetic", 63},     // GroupNonUniformArithmetic
    {"cl_khr_subgroup_ballot", 64},                     // GroupNonUniformBallot
    {"cl_khr_subgroup_shuffle", 65},                    // GroupNonUniformShuffle
    {"cl_khr_subgroup_shuffle_relative", 66},           // GroupNonUniformShuffleRelative
    {"cl_khr_subgroup_clustered_reduce", 67},           // GroupNonUniformClustered

    {"cl_khr_subgroup_rotate", 6026, "SPV_KHR_subgroup_rotate"},
    {"cl_khr_extended_bit_ops", 6025, "SPV_KHR_bit_instructions"},
    {"cl_khr_integer_dot_product", 6019, "SPV_KHR_integer_dot_product"},
    {"cl_khr_integer_dot_product", 6018, "SPV_KHR_integer_dot_product"},
    {"__opencl_c_integer_dot_product_input_4x8bit", 6017, "SPV_KHR_integer_dot_product"},
    {"cl_ext_float_atomics", 6095, "SPV_EXT_shader_atomic_float16_add", "cl_khr_fp16"},
    {"cl_ext_float_atomics", 6033, "SPV_EXT_shader_atomic_float_add"},
    {"cl_ext_float_atomics", 6034, "SPV_EXT_shader_atomic_float_add", "cl_khr_fp64"},
    {"cl_ext_float_atomics", 5616, "SPV_EXT_shader_atomic_float_min_max", "cl_khr_fp16"},
    {"cl_ext_float_atomics", 5612, "SPV_EXT_shader_atomic_float_min_max"},
    {"cl_ext_float_atomics", 5613, "SPV_EXT_shader_atomic_float_min_max", "cl_khr_fp64"},
};

#define ROW_COUNT (sizeof rows / sizeof *rows)

static bool applies(cl_device_id device, size_t row)
{
    return device_offers(device, rows[row].feature) &&
           (!rows[row].second_feature || device_offers(device, rows[row].second_feature));
}

// In both lists, rows that give the same entry are neighbours.
static cl_int reply_capabilities(cl_device_id device, const struct info_reply *reply)
{
    cl_uint capabilities[ROW_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < ROW_COUNT; i++)
        if (applies(device, i) && (!count || capabilities[count - 1] != rows[i].capability))
            capabilities[count++] = rows[i].capability;
    return reply_bytes(reply, capabilities, count * sizeof *capabilities);
}

static cl_int reply_extensions(cl_device_id device, const struct info_reply *reply)
{
    const char *extensions[ROW_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < ROW_COUNT; i++)
        if (rows[i].extension && applies(device, i) &&
            (!count || strcmp(extensions[count - 1], rows[i].extension) != 0))
            extensions[count++] = rows[i].extension;
    return reply_bytes(reply, extensions, count * sizeof *extensions);
}

cl_int spirv_info(cl_device_id device, cl_device_info name, const struct info_reply *reply)
{
    if (!device_offers(device, "cl_khr_spirv_queries"))
        return reply_unknown(name);
    switch (name) {
        INFO_VALUE(CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR, const char *, "OpenCL.std");
    case CL_DEVICE_SPIRV_EXTENSIONS_KHR:
        return reply_extensions(device, reply);
    case CL_DEVICE_SPIRV_CAPABILITIES_KHR:
        return reply_capabilities(device, reply);
    default:
        return reply_unknown(name);
    }
}
