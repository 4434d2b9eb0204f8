// Where in the source an instruction came from, as far as the program's debug information says.
#pragma once

#include <llvm-c/Types.h>

// The strings belong to the LLVM context, and have no NUL.
struct source_place {
    const char *file;
    int file_length;
    unsigned line;    // 0 if the place is not known
    const char *text; // of the line, without the space around it; empty if the source was not kept
    int text_length;
};

// `location` may be NULL.
struct source_place find_source_place(LLVMMetadataRef location);
