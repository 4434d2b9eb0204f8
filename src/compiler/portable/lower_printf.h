// Turns calls to printf into stores to the launch's printf buffer.
#pragma once

#include "util/bytes.h"

#include <llvm-c/Types.h>
#include <stdbool.h>

// Works on unoptimised spir64 IR, and adds calls to __als_printf_buffer. Returns false, with the reason in
// the log, if the module uses printf in a way that cannot be lowered.
bool lower_printf(LLVMModuleRef module, struct als_bytes *log);
