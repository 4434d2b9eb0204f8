// Finds and opens Gallium screens.
#pragma once

#include "pipe_drivers/mesa/module.h"

#include "nir.h"

struct mesa_device {
    enum mesa_driver driver;
    struct pipe_screen *screen;
    nir_shader_compiler_options nir_options;
    struct pipe_context *context;
    struct mesa_shader *bound_shader;
    uint32_t bound_count;
    struct als_bytes statistics; // of the shader being compiled
};

size_t find_nodes(enum mesa_driver driver, struct mesa_node *nodes, size_t capacity);
struct mesa_device *open_device(const struct mesa_node *node, struct mesa_facts *facts);
