// Changes the types of a module, given what becomes of the simple ones.
#pragma once

#include <llvm-c/Types.h>
#include <stdbool.h>

// `replace` is asked about each type before its parts, and returns the type itself to keep it. Returns
// whether the module changed.
bool map_types(LLVMModuleRef module, LLVMTypeRef (*replace)(LLVMTypeRef type));
