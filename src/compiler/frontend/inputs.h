// From each kind of input to a spir64 module in the form that Clang gives OpenCL C. All leave *module unset
// unless they succeed.
#pragma once

#include "compiler/frontend/frontend.h"
#include "compiler/frontend/options.h"

#include <llvm-c/Types.h>

enum als_compile_status read_source(LLVMContextRef context, const struct als_compile_request *request,
                                    const struct options *options, struct file_observer *observer,
                                    LLVMModuleRef *module, struct als_bytes *log);
enum als_compile_status read_spirv(LLVMContextRef context, const struct als_compile_request *request,
                                   LLVMModuleRef *module, struct als_bytes *log);
enum als_compile_status read_spir(LLVMContextRef context, const struct als_compile_request *request,
                                  LLVMModuleRef *module, struct als_bytes *log);

// The common part of the last two: bitcode that some other compiler wrote. Returns NULL unless it is a valid
// spir64 module.
LLVMModuleRef read_foreign_bitcode(LLVMContextRef context, const void *bitcode, size_t size,
                                   struct als_bytes *log);
