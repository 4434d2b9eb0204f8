// The bytes behind a memory object and its views: a copy on the host, one on each device with memory of its
// own, and the record of which copies are valid. Devices that share the host's memory use the host's copy.
#pragma once

#include "state_tracker/memory.h"

// Uses `host_memory` in place unless it is NULL. The context outlives the storage.
cl_int storage_create(cl_context context, size_t size, void *host_memory, struct storage **created);
void storage_destroy(struct storage *storage);

// Makes a range valid on the device, or on the host if that is NULL, and records what `access` will do to it.
cl_int storage_prepare(struct storage *storage, cl_device_id device, size_t offset, size_t size,
                       unsigned access);
// After storage_prepare for that device.
struct als_pipe_resource *storage_resource(const struct storage *storage, cl_device_id device);
// NULL if the host's copy cannot be allocated.
char *storage_host_address(struct storage *storage);
