// A kernel on its way from SPIR-V to a Gallium compute state.
#pragma once

#include "pipe_drivers/mesa/module/device.h"

struct mesa_shader {
    struct nir_shader *nir; // until the driver takes it
    void *state;
    uint32_t local_bytes;
    uint32_t block_bytes;
};

struct mesa_shader *translate_shader(struct mesa_device *device, const struct mesa_source *source,
                                     struct als_bytes *listing);
bool compile_shader(struct mesa_device *device, struct mesa_shader *shader, struct als_bytes *statistics);
void destroy_shader(struct mesa_device *device, struct mesa_shader *shader);
