// The attributes in which the front end leaves the options of cl_nv_compiler_options on each kernel. Each
// value is a number.
#pragma once

#define PTX_MAX_REGISTERS_OPTION "alsike-nv-max-registers"
#define PTX_JIT_LEVEL_OPTION "alsike-nv-jit-level"
