// The little that the library must read of a SPIR-V module. The compiler validates the rest.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Whether the bytes are a SPIR-V header in the host's byte order, followed by whole instructions.
bool is_spirv_module(const void *module, size_t size);

// The size of the specialization constant with this SpecId, which is 1 for a Boolean; 0 if there is none.
// The module must have passed is_spirv_module.
size_t spirv_constant_size(const void *module, size_t size, uint32_t id);
