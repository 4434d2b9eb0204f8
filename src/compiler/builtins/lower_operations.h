#pragma once

#include "compiler/builtins/library.h"

// Leaves declarations of built-ins for the caller to link.
void lower_operations(LLVMModuleRef module, const struct builtin_target *target);
