// The shared libraries of LLVM and Clang, which can be upgraded without the compiler's own executable.
#pragma once

#include "util/bytes.h"

// Notes those that are loaded. Call it once, as the server starts.
void note_libraries(void);
// Adds them to a job's manifest, so that its result does not outlive them in the cache.
void add_libraries(struct als_bytes *manifest);
