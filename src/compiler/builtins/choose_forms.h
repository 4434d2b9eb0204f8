#pragma once

#include <llvm-c/Types.h>

// Runs before the built-ins are linked, and leaves declarations for the caller to link.
void choose_forms(LLVMModuleRef module);
