// A context only gathers tasks. A flush hands them to the device's engine as a batch, which is the fence.
#pragma once

#include "alsike/pipe/context.h"

struct als_pipe_context *mesa_context_create(struct als_pipe_screen *screen);
