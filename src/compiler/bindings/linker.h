// LLD's ELF linker.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "util/bytes.h"

// Runs it on a command line that starts with the program's name. This puts LLVM's command-line options back
// to their defaults.
bool run_linker(const char *const *arguments, size_t count, struct als_bytes *log);

#ifdef __cplusplus
}
#endif
