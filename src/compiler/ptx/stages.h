// From a kernel of a program to a module that is ready for LLVM's code generator.
#pragma once

#include "compiler/ptx/plan.h"
#include "util/bytes.h"

// The plan has its variant, its kernel, which is one of the program's, and its machine; this fills in the
// rest. Returns NULL with the reason in the log.
LLVMModuleRef ptx_compile_kernel(LLVMContextRef context, const struct als_program *program,
                                 struct ptx_plan *plan, struct als_bytes *log);
