// LLVM's code generators, with one of their passes left out.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "util/bytes.h"

#include <llvm-c/TargetMachine.h>

// Appends the code. `skipped` is a pass's name as `llc -debug-pass=Structure` prints it. Returns false if the
// machine cannot write this kind of file.
bool llvm_generate_code(LLVMTargetMachineRef machine, LLVMModuleRef module, LLVMCodeGenFileType kind,
                        const char *skipped, struct als_bytes *code);

#ifdef __cplusplus
}
#endif
