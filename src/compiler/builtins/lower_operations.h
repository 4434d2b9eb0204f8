#pragma once

#include "compiler/builtins/library.h"

// Leaves declarations of built-ins for the caller to link.
void lower_operations(LLVMModuleRef module, const struct builtin_target *target);

// Puts calls of a scalar built-in on the first `count` operands, one for each component, in an operation's
// place. Does nothing if the library has no overload for those operands.
void replace_with_calls(LLVMBuilderRef builder, LLVMValueRef operation, unsigned count, const char *builtin);
