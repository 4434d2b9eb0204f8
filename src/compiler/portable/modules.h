// Reading and joining modules, with LLVM's complaints sent to a log.
#pragma once

#include "util/bytes.h"

#include <llvm-c/Types.h>

// Returns NULL if the bytes are not bitcode.
LLVMModuleRef read_module(LLVMContextRef context, const void *bitcode, size_t size, struct als_bytes *log);
// Leaves the bodies of functions in `bitcode` until join_modules needs them; nothing else may use the result.
LLVMModuleRef read_module_lazily(LLVMContextRef context, const void *bitcode, size_t size,
                                 struct als_bytes *log);
// Moves the external definitions of `source`, and what they reach, into `destination`. Destroys `source`.
bool join_modules(LLVMModuleRef destination, LLVMModuleRef source, struct als_bytes *log);
