// From each kind of input to a spir64 module in the form that Clang gives OpenCL C. All leave *module unset
// unless they succeed.
#pragma once

#include "compiler/frontend/frontend.h"
#include "compiler/frontend/options.h"

#include <llvm-c/Types.h>

enum als_compile_status read_source(LLVMContextRef context, const struct als_compile_request *request,
                                    const struct options *options, struct file_observer *observer,
                                    LLVMModuleRef *module, struct als_bytes *log);
