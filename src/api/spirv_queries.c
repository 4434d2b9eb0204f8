// cl_khr_spirv_queries: what a SPIR-V module may use, which follows from the device's features as the OpenCL
// SPIR-V environment specification says.
#include "api/newer_tokens.h"
#include "api/platform.h"
#include "util/spirv_words.h"

#include <string.h>

#define EVERY_DEVICE ALS_FEATURE_IL_PROGRAM

static const struct {
    enum als_feature feature;
    cl_uint capability;
    const char *extension; // that defines the capability
    als_feature_set also_needed;
} rows[] = {
    {EVERY_DEVICE, SpvCapabilityAddresses},
    {EVERY_DEVICE, SpvCapabilityLinkage},
    {EVERY_DEVICE, SpvCapabilityKernel},
    {EVERY_DEVICE, SpvCapabilityVector16},
    {EVERY_DEVICE, SpvCapabilityFloat16Buffer},
    {EVERY_DEVICE, SpvCapabilityInt16},
    {EVERY_DEVICE, SpvCapabilityInt8},
    {ALS_FEATURE_FP16, SpvCapabilityFloat16},
    {ALS_FEATURE_FP64, SpvCapabilityFloat64},
    {ALS_FEATURE_C_INT64, SpvCapabilityInt64},
    {ALS_FEATURE_INT64_BASE_ATOMICS, SpvCapabilityInt64Atomics},
    {ALS_FEATURE_IMAGES, SpvCapabilityImageBasic},
    {ALS_FEATURE_IMAGES, SpvCapabilityLiteralSampler},
    {ALS_FEATURE_IMAGES, SpvCapabilitySampled1D},
    {ALS_FEATURE_IMAGES, SpvCapabilityImage1D},
    {ALS_FEATURE_IMAGES, SpvCapabilitySampledBuffer},
    {ALS_FEATURE_IMAGES, SpvCapabilityImageBuffer},
    {ALS_FEATURE_READ_WRITE_IMAGES, SpvCapabilityImageReadWrite},
    {ALS_FEATURE_C_GENERIC_ADDRESS_SPACE, SpvCapabilityGenericPointer},
    {ALS_FEATURE_C_WORK_GROUP_COLLECTIVES, SpvCapabilityGroups},
    {ALS_FEATURE_C_SUBGROUPS, SpvCapabilityGroups},
    {ALS_FEATURE_C_SUBGROUPS, SpvCapabilitySubgroupDispatch},
    {ALS_FEATURE_SUBGROUP_NON_UNIFORM_VOTE, SpvCapabilityGroupNonUniform},
    {ALS_FEATURE_SUBGROUP_NON_UNIFORM_VOTE, SpvCapabilityGroupNonUniformVote},
    {ALS_FEATURE_SUBGROUP_NON_UNIFORM_ARITHMETIC, SpvCapabilityGroupNonUniformArithmetic},
    {ALS_FEATURE_SUBGROUP_BALLOT, SpvCapabilityGroupNonUniformBallot},
    {ALS_FEATURE_SUBGROUP_SHUFFLE, SpvCapabilityGroupNonUniformShuffle},
    {ALS_FEATURE_SUBGROUP_SHUFFLE_RELATIVE, SpvCapabilityGroupNonUniformShuffleRelative},
    {ALS_FEATURE_SUBGROUP_CLUSTERED_REDUCE, SpvCapabilityGroupNonUniformClustered},

    {ALS_FEATURE_SUBGROUP_ROTATE, SpvCapabilityGroupNonUniformRotateKHR, "SPV_KHR_subgroup_rotate"},
    {ALS_FEATURE_EXTENDED_BIT_OPS, SpvCapabilityBitInstructions, "SPV_KHR_bit_instructions"},
    {ALS_FEATURE_INTEGER_DOT_PRODUCT, SpvCapabilityDotProductKHR, "SPV_KHR_integer_dot_product"},
    {ALS_FEATURE_INTEGER_DOT_PRODUCT, SpvCapabilityDotProductInput4x8BitPackedKHR,
     "SPV_KHR_integer_dot_product"},
    {ALS_FEATURE_C_DOT_4X8, SpvCapabilityDotProductInput4x8BitKHR, "SPV_KHR_integer_dot_product"},
    {ALS_FEATURE_FLOAT_ATOMICS, SpvCapabilityAtomicFloat16AddEXT, "SPV_EXT_shader_atomic_float16_add",
     ALS_FEATURE_BIT(FP16)},
    {ALS_FEATURE_FLOAT_ATOMICS, SpvCapabilityAtomicFloat32AddEXT, "SPV_EXT_shader_atomic_float_add"},
    {ALS_FEATURE_FLOAT_ATOMICS, SpvCapabilityAtomicFloat64AddEXT, "SPV_EXT_shader_atomic_float_add",
     ALS_FEATURE_BIT(FP64)},
    {ALS_FEATURE_FLOAT_ATOMICS, SpvCapabilityAtomicFloat16MinMaxEXT, "SPV_EXT_shader_atomic_float_min_max",
     ALS_FEATURE_BIT(FP16)},
    {ALS_FEATURE_FLOAT_ATOMICS, SpvCapabilityAtomicFloat32MinMaxEXT, "SPV_EXT_shader_atomic_float_min_max"},
    {ALS_FEATURE_FLOAT_ATOMICS, SpvCapabilityAtomicFloat64MinMaxEXT, "SPV_EXT_shader_atomic_float_min_max",
     ALS_FEATURE_BIT(FP64)},
};

#define ROW_COUNT (sizeof rows / sizeof *rows)

static bool applies(cl_device_id device, size_t row)
{
    return device_offers(device, rows[row].feature) &&
           !(rows[row].also_needed & ~device->caps->target.features);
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
    if (!device_offers(device, ALS_FEATURE_SPIRV_QUERIES))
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
