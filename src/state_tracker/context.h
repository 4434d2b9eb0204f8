// A set of devices that share objects.
#pragma once

#include "state_tracker/destructors.h"
#include "state_tracker/device.h"
#include "state_tracker/svm.h"

typedef void CL_CALLBACK context_callback(const char *message, const void *details, size_t details_size,
                                          void *user_data);

struct _cl_context {
    struct object object;
    cl_uint device_count;
    cl_device_id *devices; // no two the same
    cl_uint root_count;
    cl_device_id roots[MAX_ROOT_DEVICES];        // of those devices, no two the same
    cl_device_id host_device;                    // a root that shares the host's memory, or NULL
    bool has_separate_memory;                    // some device does not
    cl_device_svm_capabilities svm_capabilities; // that any of the devices has

    cl_context_properties *properties;
    size_t property_bytes;
    context_callback *notify;
    void *user_data;
    destructor_list destructors;
    struct svm_table svm;
};

cl_context context_create(const cl_device_id *devices, cl_uint device_count,
                          const cl_context_properties *properties, size_t property_bytes,
                          context_callback *notify, void *user_data);

// The index in context->devices of the device, or else of its nearest ancestor there; -1 if there is none.
int context_device_index(cl_context context, cl_device_id device);

// Tells the application's callback and ALSIKE_DEBUG=api why a command failed. Hold no lock.
__attribute__((format(printf, 2, 3))) void context_report(cl_context context, const char *format, ...);
