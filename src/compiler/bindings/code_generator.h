// LLVM's code generators, with some of their passes left out.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "util/bytes.h"

#include <llvm-c/TargetMachine.h>

// Appends the code. `skipped` ends with NULL, and names passes as `llc -debug-pass=Structure` prints them.
// Returns false if the machine cannot write this kind of file.
bool llvm_generate_code(LLVMTargetMachineRef machine, LLVMModuleRef module, LLVMCodeGenFileType kind,
                        const char *const *skipped, struct als_bytes *code);

#ifdef __cplusplus
}
#endif
