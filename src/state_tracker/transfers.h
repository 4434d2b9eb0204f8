// Commands that copy and fill boxes of bytes, in buffers, images or host memory. An extent is in bytes, rows
// and slices. Each function returns NULL if it runs out of memory.
#pragma once

#include "state_tracker/command.h"

#define MAX_PATTERN_BYTES 128

struct place {
    cl_mem memory; // or NULL, for `host`
    void *host;
    struct als_pipe_box box;
};

static inline struct place place_in_buffer(cl_mem buffer, size_t offset)
{
    return (struct place){.memory = buffer, .box.offset = offset};
}

static inline struct place place_on_host(const void *address)
{
    return (struct place){.host = (void *)address};
}

// From the first byte of a box to just past its last.
static inline size_t box_span(const struct als_pipe_box *box, const size_t extent[3])
{
    return (extent[2] - 1) * box->slice_pitch + (extent[1] - 1) * box->row_pitch + extent[0];
}

static inline bool box_is_contiguous(const struct als_pipe_box *box, const size_t extent[3])
{
    return box_span(box, extent) == extent[0] * extent[1] * extent[2];
}

// Whether two boxes of one extent, in one address space, share a byte.
bool boxes_overlap(const struct als_pipe_box *first, const struct als_pipe_box *second,
                   const size_t extent[3]);
void copy_box(char *destination, const struct als_pipe_box *to, const char *source,
              const struct als_pipe_box *from, const size_t extent[3]);

struct command *command_copy(cl_command_queue queue, struct place to, struct place from,
                             const size_t extent[3]);
struct command *command_fill(cl_command_queue queue, struct place to, const size_t extent[3],
                             const void *pattern, size_t pattern_size);
