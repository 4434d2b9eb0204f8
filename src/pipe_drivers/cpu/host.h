// The machine that the library runs on.
#pragma once

#include "alsike/compiler/cpu_abi.h"

#include <stdint.h>

struct host_processor {
    enum als_cpu_architecture architecture;
    uint32_t features; // als_cpu_feature bits
    char name[64];
    const char *vendor;
    uint32_t vendor_id;
    uint32_t clock_mhz; // 0 if unknown
    uint32_t cache_line_bytes;
    uint64_t cache_bytes;
};

void describe_host_processor(struct host_processor *processor);

// What the process may use of the machine.
struct host_limits {
    uint32_t processors;
    uint64_t memory_bytes;
};

struct host_limits find_host_limits(void);

// Lowers the limits to those of a process's control groups and their ancestors. `membership` names a file
// like /proc/self/cgroup, and `root` a folder like /sys/fs/cgroup.
void apply_control_groups(struct host_limits *limits, const char *membership, const char *root);
