#include "api/platform.h"

#include <string.h>

#define FUNCTION(name) {#name, (void *)name}

static const struct {
    const char *name;
    void *address;
} functions[] = {
    FUNCTION(clIcdGetPlatformIDsKHR),
    // Some loaders ask for this one by name before they use the dispatch table.
    FUNCTION(clGetPlatformInfo),
    {"clCreateCommandQueueWithPropertiesKHR", (void *)clCreateCommandQueueWithProperties},
    FUNCTION(clCreateProgramWithILKHR),
    FUNCTION(clGetKernelSubGroupInfoKHR),
    FUNCTION(clGetKernelSuggestedLocalWorkSizeKHR),
};

__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *func_name)
{
    for (size_t i = 0; func_name && i < sizeof functions / sizeof *functions; i++)
        if (strcmp(functions[i].name, func_name) == 0)
            return functions[i].address;
    return NULL;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *func_name)
{
    return platform == &the_platform ? clGetExtensionFunctionAddress(func_name) : NULL;
}
