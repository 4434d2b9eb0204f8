#pragma once

#include <stdbool.h>

struct nir_shader;

// For llvmpipe. Runs after lower_kernel.
bool outline_stores(struct nir_shader *nir);
