// What tests can see and change of the remote driver; its library exports one of these as `remote_controls`.
#pragma once

#include <stdatomic.h>

struct remote_controls {
    atomic_uint probes;
    atomic_size_t bytes_read;    // from the devices
    atomic_size_t bytes_written; // to the devices
    atomic_int resources;
    atomic_bool refuses_memory;
    atomic_bool fails_fences;
};

__attribute__((visibility("default"))) extern struct remote_controls remote_controls;
