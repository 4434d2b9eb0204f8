#pragma once

#include "util/bytes.h"

// Appends LLVM's PTX in a form that NVIDIA's assembler gets right, as code for this architecture.
void ptx_mend_text(const char *text, size_t size, unsigned architecture, struct als_bytes *mended);
