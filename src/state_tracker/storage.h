// The bytes behind a memory object and its views: a copy on the host, one on each device with memory of its
// own, and the record of which copies are valid. Devices that share the host's memory use the host's copy.
#pragma once

#include "state_tracker/memory.h"

enum storage_kind {
    STORAGE_PLAIN,
    STORAGE_PINNED,         // its host's copy is for fast transfers
    STORAGE_SHARED_VIRTUAL, // all copies have one address
};

// Uses `host_memory` in place unless it is NULL. The context outlives the storage.
cl_int storage_create(cl_context context, enum storage_kind kind, size_t size, void *host_memory,
                      struct storage **created);
void storage_destroy(struct storage *storage);

// Makes a range valid on the device, or on the host if that is NULL, and records what `access` will do to it.
// If a device's transfer fails, what its driver says is appended to `reason`, unless that is NULL.
cl_int storage_prepare(struct storage *storage, cl_device_id device, size_t offset, size_t size,
                       unsigned access, struct als_bytes *reason);
// Whether storage_prepare might have to bring the device some bytes. Never waits.
bool storage_may_be_stale(const struct storage *storage, cl_device_id device);
// Gives new storage its content, without a copy on the host if only one device could use it. If `content` is
// NULL, the caller fills the host's copy.
cl_int storage_initialize(struct storage *storage, const void *content);
// After storage_prepare for that device.
struct als_pipe_resource *storage_resource(const struct storage *storage, cl_device_id device);
// For the application to use. NULL if the host's copy cannot be allocated.
char *storage_host_address(struct storage *storage);
