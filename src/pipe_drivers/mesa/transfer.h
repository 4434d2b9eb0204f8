// The tasks that move bytes. All are copies on the device; the host's memory is reached through one staging
// buffer.
#pragma once

#include "alsike/pipe/state.h"

enum {
    STAGING_BYTES = 8 << 20,
    MAX_STAGED_READS = 2048,
};

struct engine;
struct pipe_resource;

struct staging {
    struct pipe_resource *buffer;
    char *memory;
    size_t used;
    size_t read_count;
    struct staged_read {
        void *destination;
        uint32_t offset;
        uint32_t size;
    } reads[MAX_STAGED_READS];
};

// Once the device has finished with it: hands the reads to their destinations, and frees the room.
void staging_empty(struct staging *staging);
// For tasks. False if the device is lost.
bool staging_write(struct engine *engine, struct pipe_resource *buffer, size_t offset, const void *source,
                   size_t size);

// One end of a transfer: a buffer, or else host memory.
struct transfer_end {
    struct pipe_resource *buffer;
    char *host;
    struct als_pipe_box box;
};

// Each gives NULL if there is no memory.
struct task *transfer_task_create(struct transfer_end to, struct transfer_end from, const size_t extent[3]);
struct task *fill_task_create(struct pipe_resource *buffer, size_t offset, size_t size, const void *pattern,
                              size_t pattern_size);
