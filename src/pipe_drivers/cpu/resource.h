// Resources: plain host memory.
#pragma once

#include "alsike/pipe/screen.h"

struct als_pipe_resource *cpu_resource_create(struct als_pipe_screen *screen,
                                              const struct als_pipe_resource *template);
void cpu_resource_destroy(struct als_pipe_screen *screen, struct als_pipe_resource *resource);
