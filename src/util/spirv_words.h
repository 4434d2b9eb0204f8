// The numbers of SPIR-V: Khronos's, and the one that its header leaves out.
#pragma once

#include <spirv/unified1/spirv.h>

#define SPIRV_HEADER_WORDS 5
