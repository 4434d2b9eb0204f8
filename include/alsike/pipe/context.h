// A stream of commands, carried out in order. One thread at a time uses a context; its functions trust their
// input. A driver may finish a command before it returns, or at any time up to the next flush's fence. Host
// memory named by a transfer stays valid until then; all other parameters are only borrowed for the call.
#pragma once

#include "alsike/pipe/state.h"

struct als_pipe_screen;

struct als_pipe_context {
    struct als_pipe_screen *screen;

    void (*destroy)(struct als_pipe_context *context);

    enum als_pipe_status (*launch_grid)(struct als_pipe_context *context,
                                        struct als_pipe_compute_state *state,
                                        const struct als_pipe_launch *launch);

    enum als_pipe_status (*read)(struct als_pipe_context *context, void *destination,
                                 struct als_pipe_resource *source, size_t offset, size_t size);
    enum als_pipe_status (*write)(struct als_pipe_context *context, struct als_pipe_resource *destination,
                                  size_t offset, const void *source, size_t size);

    // Optional: where these are NULL, the state tracker does the work on the host.
    enum als_pipe_status (*copy)(struct als_pipe_context *context, struct als_pipe_resource *destination,
                                 const struct als_pipe_box *to, struct als_pipe_resource *source,
                                 const struct als_pipe_box *from, const size_t extent[3]);
    enum als_pipe_status (*clear)(struct als_pipe_context *context, struct als_pipe_resource *resource,
                                  size_t offset, size_t size, const void *pattern, size_t pattern_size);

    // Submits what has been recorded. Sets *fence to NULL if all of it is already done.
    enum als_pipe_status (*flush)(struct als_pipe_context *context, struct als_pipe_fence **fence);

    // Why the last call gave ALS_PIPE_FAILED; valid until the next call.
    const char *(*last_error)(struct als_pipe_context *context);
};
