// Every optional feature, stated once. A driver offers a set of them; the device's extension and feature
// lists and the compiler's macros all follow from that set.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum als_feature_kind {
    ALS_API_EXTENSION,      // listed by the device
    ALS_LANGUAGE_EXTENSION, // listed by the device, and a macro in kernels
    ALS_LANGUAGE_FEATURE,   // an OpenCL C 3.0 feature macro
};

// X(identifier, name, kind, major version, minor version)
#define ALS_FEATURES(X)                                                                                      \
    X(ICD, "cl_khr_icd", ALS_API_EXTENSION, 1, 0)                                                            \
    X(EXTENDED_VERSIONING, "cl_khr_extended_versioning", ALS_API_EXTENSION, 1, 0)                            \
    X(CREATE_COMMAND_QUEUE, "cl_khr_create_command_queue", ALS_API_EXTENSION, 1, 0)                          \
    X(C_GENERIC_ADDRESS_SPACE, "__opencl_c_generic_address_space", ALS_LANGUAGE_FEATURE, 3, 0)               \
    X(C_PROGRAM_VARIABLES, "__opencl_c_program_scope_global_variables", ALS_LANGUAGE_FEATURE, 3, 0)          \
    X(CXX_FOR_OPENCL, "cl_ext_cxx_for_opencl", ALS_API_EXTENSION, 1, 0)                                      \
    X(IL_PROGRAM, "cl_khr_il_program", ALS_API_EXTENSION, 1, 0)                                              \
    X(SPIRV_QUERIES, "cl_khr_spirv_queries", ALS_API_EXTENSION, 1, 0)                                        \
    X(SPIR, "cl_khr_spir", ALS_API_EXTENSION, 1, 0)                                                          \
    X(BYTE_STORE, "cl_khr_byte_addressable_store", ALS_LANGUAGE_EXTENSION, 1, 0)                             \
    X(GLOBAL_INT32_BASE_ATOMICS, "cl_khr_global_int32_base_atomics", ALS_LANGUAGE_EXTENSION, 1, 0)           \
    X(GLOBAL_INT32_EXTENDED_ATOMICS, "cl_khr_global_int32_extended_atomics", ALS_LANGUAGE_EXTENSION, 1, 0)   \
    X(LOCAL_INT32_BASE_ATOMICS, "cl_khr_local_int32_base_atomics", ALS_LANGUAGE_EXTENSION, 1, 0)             \
    X(LOCAL_INT32_EXTENDED_ATOMICS, "cl_khr_local_int32_extended_atomics", ALS_LANGUAGE_EXTENSION, 1, 0)     \
    X(INT64_BASE_ATOMICS, "cl_khr_int64_base_atomics", ALS_LANGUAGE_EXTENSION, 1, 0)                         \
    X(INT64_EXTENDED_ATOMICS, "cl_khr_int64_extended_atomics", ALS_LANGUAGE_EXTENSION, 1, 0)                 \
    X(SUGGESTED_LOCAL_WORK_SIZE, "cl_khr_suggested_local_work_size", ALS_API_EXTENSION, 1, 0)                \
    X(C_WORK_GROUP_COLLECTIVES, "__opencl_c_work_group_collective_functions", ALS_LANGUAGE_FEATURE, 3, 0)    \
    X(C_SUBGROUPS, "__opencl_c_subgroups", ALS_LANGUAGE_FEATURE, 3, 0)                                       \
    X(SUBGROUPS, "cl_khr_subgroups", ALS_LANGUAGE_EXTENSION, 1, 0)                                           \
    X(SUBGROUP_EXTENDED_TYPES, "cl_khr_subgroup_extended_types", ALS_LANGUAGE_EXTENSION, 1, 0)               \
    X(SUBGROUP_BALLOT, "cl_khr_subgroup_ballot", ALS_LANGUAGE_EXTENSION, 1, 0)                               \
    X(SUBGROUP_SHUFFLE, "cl_khr_subgroup_shuffle", ALS_LANGUAGE_EXTENSION, 1, 0)                             \
    X(SUBGROUP_SHUFFLE_RELATIVE, "cl_khr_subgroup_shuffle_relative", ALS_LANGUAGE_EXTENSION, 1, 0)           \
    X(SUBGROUP_ROTATE, "cl_khr_subgroup_rotate", ALS_LANGUAGE_EXTENSION, 1, 0)                               \
    X(SUBGROUP_NON_UNIFORM_VOTE, "cl_khr_subgroup_non_uniform_vote", ALS_LANGUAGE_EXTENSION, 1, 0)           \
    X(SUBGROUP_NON_UNIFORM_ARITHMETIC, "cl_khr_subgroup_non_uniform_arithmetic", ALS_LANGUAGE_EXTENSION, 1,  \
      0)                                                                                                     \
    X(SUBGROUP_CLUSTERED_REDUCE, "cl_khr_subgroup_clustered_reduce", ALS_LANGUAGE_EXTENSION, 1, 0)           \
    X(REQUIRED_SUBGROUP_SIZE, "cl_intel_required_subgroup_size", ALS_LANGUAGE_EXTENSION, 1, 0)               \
    X(IMAGES, "__opencl_c_images", ALS_LANGUAGE_FEATURE, 3, 0)                                               \
    X(READ_WRITE_IMAGES, "__opencl_c_read_write_images", ALS_LANGUAGE_FEATURE, 3, 0)                         \
    X(C_3D_IMAGE_WRITES, "__opencl_c_3d_image_writes", ALS_LANGUAGE_FEATURE, 3, 0)                           \
    X(3D_IMAGE_WRITES, "cl_khr_3d_image_writes", ALS_LANGUAGE_EXTENSION, 1, 0)                               \
    X(DEPTH_IMAGES, "cl_khr_depth_images", ALS_LANGUAGE_EXTENSION, 1, 0)                                     \
    X(IMAGE2D_FROM_BUFFER, "cl_khr_image2d_from_buffer", ALS_LANGUAGE_EXTENSION, 1, 0)                       \
    X(ATOMIC_ORDER_ACQ_REL, "__opencl_c_atomic_order_acq_rel", ALS_LANGUAGE_FEATURE, 3, 0)                   \
    X(ATOMIC_ORDER_SEQ_CST, "__opencl_c_atomic_order_seq_cst", ALS_LANGUAGE_FEATURE, 3, 0)                   \
    X(ATOMIC_SCOPE_DEVICE, "__opencl_c_atomic_scope_device", ALS_LANGUAGE_FEATURE, 3, 0)                     \
    X(ATOMIC_SCOPE_ALL_DEVICES, "__opencl_c_atomic_scope_all_devices", ALS_LANGUAGE_FEATURE, 3, 0)           \
    X(FLOAT_ATOMICS, "cl_ext_float_atomics", ALS_LANGUAGE_EXTENSION, 1, 0)                                   \
    X(DEVICE_UUID, "cl_khr_device_uuid", ALS_API_EXTENSION, 1, 0)                                            \
    X(NV_COMPILER_OPTIONS, "cl_nv_compiler_options", ALS_LANGUAGE_EXTENSION, 1, 0)                           \
    X(NV_PRAGMA_UNROLL, "cl_nv_pragma_unroll", ALS_LANGUAGE_EXTENSION, 1, 0)                                 \
    X(NV_DEVICE_ATTRIBUTE_QUERY, "cl_nv_device_attribute_query", ALS_API_EXTENSION, 1, 0)                    \
    X(FP64, "cl_khr_fp64", ALS_LANGUAGE_EXTENSION, 1, 0)                                                     \
    X(FP16, "cl_khr_fp16", ALS_LANGUAGE_EXTENSION, 1, 0)                                                     \
    X(EXTENDED_BIT_OPS, "cl_khr_extended_bit_ops", ALS_LANGUAGE_EXTENSION, 1, 0)                             \
    X(INTEGER_DOT_PRODUCT, "cl_khr_integer_dot_product", ALS_LANGUAGE_EXTENSION, 2, 0)                       \
    X(C_DOT_4X8, "__opencl_c_integer_dot_product_input_4x8bit", ALS_LANGUAGE_FEATURE, 3, 0)                  \
    X(C_DOT_4X8_PACKED, "__opencl_c_integer_dot_product_input_4x8bit_packed", ALS_LANGUAGE_FEATURE, 3, 0)    \
    X(C_FP64, "__opencl_c_fp64", ALS_LANGUAGE_FEATURE, 3, 0)                                                 \
    X(C_INT64, "__opencl_c_int64", ALS_LANGUAGE_FEATURE, 3, 0)

enum als_feature {
#define ALS_FEATURE_ENUMERATOR(identifier, name, kind, major, minor) ALS_FEATURE_##identifier,
    ALS_FEATURES(ALS_FEATURE_ENUMERATOR)
#undef ALS_FEATURE_ENUMERATOR
    ALS_FEATURE_COUNT
};

// A set of features. The bit positions are never stored.
typedef uint64_t als_feature_set;
_Static_assert(ALS_FEATURE_COUNT <= 64, "als_feature_set is too narrow");

#define ALS_FEATURE_BIT(identifier) ((als_feature_set)1 << ALS_FEATURE_##identifier)

static inline bool als_has_feature(als_feature_set set, enum als_feature feature)
{
    return set >> feature & 1;
}
