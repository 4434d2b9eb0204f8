// Turns what spirv_to_nir makes of a kernel into the NIR that Gallium drivers take.
#pragma once

#include <stdbool.h>

// How a pointer to local memory, private memory or the launch block is held.
#define OFFSET_FORMAT nir_address_format_32bit_offset_as_64bit

struct nir_shader;

void lower_kernel(struct nir_shader *nir, bool has_halves);
