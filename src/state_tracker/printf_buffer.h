// The host's side of the buffer through which one launch prints.
#pragma once

#include "alsike/pipe/context.h"

// Records the work that makes a new buffer empty. If *buffer is set, even on failure, the caller destroys it.
enum als_pipe_status printf_buffer_create(struct als_pipe_context *pipe, struct als_pipe_resource **buffer);
// Once the launch is done: writes what it printed to standard output.
enum als_pipe_status printf_buffer_print(struct als_pipe_context *pipe, struct als_pipe_resource *buffer);
