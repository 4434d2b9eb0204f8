#include "api/platform.h"

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    REQUIRE(platforms || num_platforms, CL_INVALID_VALUE, "both results are NULL");
    REQUIRE(!platforms || num_entries, CL_INVALID_VALUE, "there is no room for a platform");
    if (platforms)
        platforms[0] = &the_platform;
    if (num_platforms)
        *num_platforms = 1;
    return CL_SUCCESS;
}

__attribute__((visibility("default"))) cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries,
                                                                     cl_platform_id *platforms,
                                                                     cl_uint *num_platforms)
{
    return clGetPlatformIDs(num_entries, platforms, num_platforms);
}

static cl_int platform_info(cl_platform_info name, const struct info_reply *reply)
{
    switch (name) {
        INFO_STRING(CL_PLATFORM_PROFILE, OPENCL_PROFILE);
        INFO_STRING(CL_PLATFORM_VERSION, OPENCL_VERSION);
        INFO_VALUE(CL_PLATFORM_NUMERIC_VERSION, cl_version, OPENCL_NUMERIC_VERSION);
        INFO_STRING(CL_PLATFORM_NAME, "Alsike");
        INFO_STRING(CL_PLATFORM_VENDOR, "The Alsike project");
        INFO_STRING(CL_PLATFORM_ICD_SUFFIX_KHR, "ALSIKE");
        INFO_VALUE(CL_PLATFORM_HOST_TIMER_RESOLUTION, cl_ulong, 1);
    case CL_PLATFORM_EXTENSIONS:
        return reply_extension_names(reply, PLATFORM_FEATURES);
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
        return reply_extension_versions(reply, PLATFORM_FEATURES);
    }
    return reply_unknown(name);
}

__attribute__((visibility("default"))) cl_int clGetPlatformInfo(cl_platform_id platform,
                                                                cl_platform_info param_name,
                                                                size_t param_value_size, void *param_value,
                                                                size_t *param_value_size_ret)
{
    REQUIRE(is_platform_or_null(platform), CL_INVALID_PLATFORM, "not Alsike's platform");
    return REPORT(platform_info(param_name, INFO_REPLY));
}
