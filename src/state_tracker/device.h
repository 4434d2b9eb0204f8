// The platform and its devices.
#pragma once

#include "alsike/pipe/context.h"
#include "alsike/pipe/screen.h"
#include "state_tracker/object.h"
#include "util/clock.h"

#include <pthread.h>

#define MAX_ROOT_DEVICES 31 // one bit each, and one for the host, in the record of valid copies

struct _cl_platform_id {
    struct object object;
};

struct _cl_device_id {
    struct object object;
    struct als_pipe_screen *screen;
    const struct als_pipe_caps *caps;
    cl_device_id root;   // itself, unless a sub-device; those of one root share memory and compute states
    cl_device_id parent; // NULL unless a sub-device
    unsigned root_index; // under MAX_ROOT_DEVICES

    cl_device_partition_property *partition; // as the application gave it
    size_t partition_bytes;

    // Of a root: moves copies of memory objects to and from the host, whichever queue needs them.
    pthread_mutex_t transfer_lock;
    struct als_pipe_context *transfer;
};

extern struct _cl_platform_id the_platform;

// Stores the root devices of the given types, probing only the drivers that can have one. Returns false if
// memory runs out.
bool platform_find_devices(cl_device_type types, cl_device_id devices[MAX_ROOT_DEVICES], cl_uint *count);

cl_device_id device_create_root(struct als_pipe_screen *screen, unsigned root_index);
// Makes sub-devices with the given numbers of compute units: all, or none.
cl_int device_partition(cl_device_id parent, const cl_uint *unit_counts, cl_uint count,
                        const cl_device_partition_property *properties, size_t property_bytes,
                        cl_device_id *devices);

// The index in the list of the device, or else of its nearest ancestor there; -1 if there is none.
int device_find_nearest(cl_device_id device, const cl_device_id *list, cl_uint count);

static inline bool device_offers(cl_device_id device, enum als_feature feature)
{
    return als_has_feature(device->caps->target.features, feature);
}

static inline bool device_has_images(cl_device_id device)
{
    return device->caps->images.format_count != 0;
}

cl_int error_from_pipe(enum als_pipe_status status);
// Flushes, and waits until all that was recorded is done. Appends why not to `reason`, unless that is NULL.
enum als_pipe_status pipe_finish(struct als_pipe_context *pipe, struct als_bytes *reason);
