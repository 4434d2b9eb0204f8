// Sends the errors that LLVM reports through a context to a log. Left to itself, LLVM ends the process.
#pragma once

#include "util/bytes.h"

#include <llvm-c/Core.h>

struct diagnostics {
    LLVMContextRef context;
    struct als_bytes *log;
    bool failed;
    LLVMDiagnosticHandler outer_handler;
    void *outer_data;
};

// The context refers to `diagnostics` until end_diagnostics. Pairs of these calls may nest.
void begin_diagnostics(struct diagnostics *diagnostics, LLVMContextRef context, struct als_bytes *log);
// Returns whether there was no error.
bool end_diagnostics(const struct diagnostics *diagnostics);
