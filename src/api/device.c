#include "api/platform.h"

#include <stdlib.h>

#define DEVICE_TYPES                                                                                         \
    (CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR |         \
     CL_DEVICE_TYPE_CUSTOM)

cl_int find_devices(cl_device_type types, cl_device_id devices[MAX_ROOT_DEVICES], cl_uint *count)
{
    *count = 0;
    REQUIRE(types == CL_DEVICE_TYPE_ALL || (types && !(types & ~DEVICE_TYPES)), CL_INVALID_DEVICE_TYPE,
            "0x%llx is not a set of device types", (unsigned long long)types);
    REQUIRE(platform_find_devices(types, devices, count), CL_OUT_OF_HOST_MEMORY, "out of memory");
    REQUIRE(*count, CL_DEVICE_NOT_FOUND, "there is no such device; ALSIKE_DEBUG=devices says more");
    return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices)
{
    REQUIRE(is_platform_or_null(platform), CL_INVALID_PLATFORM, "not Alsike's platform");
    REQUIRE(devices || num_devices, CL_INVALID_VALUE, "both results are NULL");
    REQUIRE(!devices || num_entries, CL_INVALID_VALUE, "there is no room for a device");
    cl_device_id found[MAX_ROOT_DEVICES];
    cl_uint count = 0;
    cl_int error = find_devices(device_type, found, &count);
    for (cl_uint i = 0; devices && i < count && i < num_entries; i++)
        devices[i] = found[i];
    if (num_devices)
        *num_devices = count;
    return REPORT(error);
}

struct partition_plan {
    cl_uint count;
    cl_uint *unit_counts; // room for one a compute unit
    size_t property_count;
};

static cl_int plan_equal_parts(cl_uint units, const cl_device_partition_property *properties,
                               struct partition_plan *plan)
{
    REQUIRE(properties[1] > 0 && properties[2] == 0, CL_INVALID_VALUE,
            "CL_DEVICE_PARTITION_EQUALLY takes one positive number, and then the list ends");
    REQUIRE(properties[1] <= (cl_device_partition_property)units, CL_INVALID_DEVICE_PARTITION_COUNT,
            "the device has only %u compute units", units);
    REQUIRE(properties[1] != units, CL_DEVICE_PARTITION_FAILED, "one part would be the whole device");
    while (plan->count < units / properties[1])
        plan->unit_counts[plan->count++] = (cl_uint)properties[1];
    plan->property_count = 3;
    return CL_SUCCESS;
}

static cl_int plan_counted_parts(cl_uint units, const cl_device_partition_property *properties,
                                 struct partition_plan *plan)
{
    const cl_device_partition_property *size = properties + 1;
    for (cl_uint left = units; *size != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; size++) {
        REQUIRE(*size > 0 && *size <= (cl_device_partition_property)left, CL_INVALID_DEVICE_PARTITION_COUNT,
                "the counts must be positive, and together at most %u", units);
        left -= (cl_uint)*size;
        plan->unit_counts[plan->count++] = (cl_uint)*size;
    }
    REQUIRE(plan->count, CL_INVALID_DEVICE_PARTITION_COUNT, "the list of counts is empty");
    REQUIRE(size[1] == 0, CL_INVALID_VALUE, "only one way to partition may be given");
    plan->property_count = plan->count + 3;
    return CL_SUCCESS;
}

static cl_int partition(cl_device_id device, const cl_device_partition_property *properties, cl_uint capacity,
                        cl_device_id *devices, struct partition_plan *plan)
{
    cl_uint units = device->caps->compute_units;
    TRY(properties[0] == CL_DEVICE_PARTITION_EQUALLY ? plan_equal_parts(units, properties, plan)
                                                     : plan_counted_parts(units, properties, plan));
    if (!devices)
        return CL_SUCCESS;
    REQUIRE(capacity >= plan->count, CL_INVALID_VALUE, "there is room for %u of the %u sub-devices", capacity,
            plan->count);
    return device_partition(device, plan->unit_counts, plan->count, properties,
                            plan->property_count * sizeof *properties, devices);
}

cl_int clCreateSubDevices(cl_device_id in_device, const cl_device_partition_property *properties,
                          cl_uint num_devices, cl_device_id *out_devices, cl_uint *num_devices_ret)
{
    REQUIRE(is_device(in_device), CL_INVALID_DEVICE, "not a device");
    REQUIRE(max_sub_devices(in_device), CL_INVALID_VALUE, "the device cannot be partitioned");
    REQUIRE(properties && (properties[0] == CL_DEVICE_PARTITION_EQUALLY ||
                           properties[0] == CL_DEVICE_PARTITION_BY_COUNTS),
            CL_INVALID_VALUE, "the device can be partitioned only equally or by counts");
    struct partition_plan plan = {.unit_counts = calloc(in_device->caps->compute_units, sizeof(cl_uint))};
    cl_int error = plan.unit_counts ? partition(in_device, properties, num_devices, out_devices, &plan)
                                    : CL_OUT_OF_HOST_MEMORY;
    free(plan.unit_counts);
    if (error == CL_SUCCESS && num_devices_ret)
        *num_devices_ret = plan.count;
    return REPORT(error);
}

cl_int clRetainDevice(cl_device_id device)
{
    REQUIRE(is_device(device), CL_INVALID_DEVICE, "not a device");
    if (device->parent)
        handle_retain(device);
    return CL_SUCCESS;
}

cl_int clReleaseDevice(cl_device_id device)
{
    REQUIRE(is_device(device) && (!device->parent || handle_release(device)), CL_INVALID_DEVICE,
            "not a device that the application holds");
    return CL_SUCCESS;
}

// Events are timed on the host, so the two clocks are one.
cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *device_timestamp, cl_ulong *host_timestamp)
{
    REQUIRE(is_device(device), CL_INVALID_DEVICE, "not a device");
    REQUIRE(device_timestamp && host_timestamp, CL_INVALID_VALUE, "a result is NULL");
    *device_timestamp = *host_timestamp = als_nanoseconds();
    return CL_SUCCESS;
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *host_timestamp)
{
    REQUIRE(is_device(device), CL_INVALID_DEVICE, "not a device");
    REQUIRE(host_timestamp, CL_INVALID_VALUE, "the result is NULL");
    *host_timestamp = als_nanoseconds();
    return CL_SUCCESS;
}
