// What alsike-mesa.so offers the library: plain calls on Mesa's Gallium drivers, which know nothing of OpenCL
// and keep no thread or lock of their own.
//
// Every function but `prepare` and `guard` runs under `guard`, and explains a failure in the guard's log. One
// thread makes all the calls on a device, apart from those marked "any thread".
#pragma once

#include "util/bytes.h"

#include <stdint.h>

#define MESA_MODULE_FILE "alsike-mesa.so"
// The number changes with anything in this header, so that a module from another release is refused.
#define MESA_MODULE_SYMBOL alsike_mesa_module_1

struct mesa_device;
struct mesa_shader;
struct pipe_fence_handle;
struct pipe_resource;

enum mesa_driver {
    MESA_LLVMPIPE,
    MESA_RADEONSI,
    MESA_NOUVEAU,
};

struct mesa_node {
    enum mesa_driver driver;
    int file; // an open render node; -1 for llvmpipe
    char path[64];
};

struct mesa_facts {
    char name[128];
    uint8_t uuid[16];
    uint32_t compute_units;
    uint32_t clock_mhz;
    uint32_t lanes; // work-items that run in step, at most
    uint32_t max_group_size;
    uint32_t max_local_size[3];
    uint32_t max_grid[3]; // in work-groups
    uint64_t global_bytes;
    uint64_t max_buffer_bytes;
    uint32_t local_bytes;
    bool has_doubles;
    bool fuses_floats;
    bool fuses_doubles;
};

// A module in the subset of spirv_abi.h.
struct mesa_source {
    const char *name;
    const uint32_t *words;
    size_t word_count;
    uint32_t local_bytes;
    uint32_t private_bytes;
    uint32_t block_bytes;
};

struct mesa_grid {
    uint32_t local_size[3];
    uint32_t groups[3];
    uint32_t local_bytes; // with the kernel's own
    const void *block;    // stays as it is until `unbind`, or until the next dispatch
};

enum mesa_progress {
    MESA_DONE,
    MESA_BUSY,
    MESA_LOST,
};

struct mesa_module {
    // Called once. `on_failure` hears of one of Mesa's own threads giving up, with the owner of the guard
    // under which that thread was started. Only with `is_verbose` does Mesa reach standard error.
    bool (*prepare)(void (*on_failure)(void *owner, const char *reason), bool is_verbose);
    // Runs `work`, with what Mesa prints going to `log`. Returns false where Mesa would have ended the
    // process: `work` is then abandoned at that point, with whatever memory and locks it held.
    bool (*guard)(void *owner, void (*work)(void *argument), void *argument, struct als_bytes *log);

    // Opens the render nodes that a GPU driver can use, in the order of their numbers. Any thread.
    size_t (*find_nodes)(enum mesa_driver driver, struct mesa_node *nodes, size_t capacity);
    // Makes the screen, which lasts as long as the process. The node's file stays the caller's.
    struct mesa_device *(*open)(const struct mesa_node *node, struct mesa_facts *facts);

    // Aligned to 128 bytes, and never moved. Any thread.
    struct pipe_resource *(*buffer_create)(struct mesa_device *device, size_t size);
    void (*buffer_destroy)(struct pipe_resource *buffer);
    // SPIR-V to NIR that is ready for the driver. `listing`, unless NULL, gets that as text. Any thread.
    struct mesa_shader *(*translate)(struct mesa_device *device, const struct mesa_source *source,
                                     struct als_bytes *listing);

    // Makes the context, which all that follows needs, and a buffer that the host reaches at *memory.
    struct pipe_resource *(*start)(struct mesa_device *device, size_t staging_bytes, char **memory);
    // NIR to machine code, once. A driver that measures its code describes it in `statistics`.
    bool (*compile)(struct mesa_device *device, struct mesa_shader *shader, struct als_bytes *statistics);
    void (*shader_destroy)(struct mesa_device *device, struct mesa_shader *shader);

    // A launch is bind, one or more dispatches, and unbind. Only bound buffers are within a shader's reach.
    void (*bind)(struct mesa_device *device, struct mesa_shader *shader, struct pipe_resource **buffers,
                 uint64_t *addresses, uint32_t count);
    void (*dispatch)(struct mesa_device *device, const struct mesa_grid *grid);
    // In place of the dispatches: makes now what the driver would make at the shader's first one.
    void (*warm_up)(struct mesa_device *device);
    void (*unbind)(struct mesa_device *device);
    void (*copy)(struct mesa_device *device, struct pipe_resource *destination, size_t to,
                 struct pipe_resource *source, size_t from, size_t size);
    // Dispatches and copies may overlap in time, unless this stands between them.
    void (*barrier)(struct mesa_device *device);

    // NULL if the device is lost.
    struct pipe_fence_handle *(*flush)(struct mesa_device *device);
    // Frees the fence unless it is busy. nouveau waits for as long as the work takes, whatever the limit.
    enum mesa_progress (*wait)(struct mesa_device *device, struct pipe_fence_handle *fence,
                               uint64_t nanoseconds);
};
