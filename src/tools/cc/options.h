// The command line of alsike-cc.
#pragma once

#include "util/bytes.h"

#include <stdint.h>

enum {
    EXIT_USAGE = 2
};

enum output {
    OUTPUT_BINARY,
    OUTPUT_SPIRV,
    OUTPUT_LLVM,
    OUTPUT_ASM,
    OUTPUT_PTX,
    OUTPUT_AMDGCN,
    OUTPUT_REPORT,
};

struct command_line {
    enum output output;
    const char *output_path; // this and the next three are NULL if not given
    const char *architecture;
    const char *stage;
    const char *kernel;
    bool only_compiles;
    bool is_general;
    uint32_t width;
    uint32_t local_size[3];         // zeros if not given
    bool names_language;            // there is a -cl-std among the build options
    struct als_bytes build_options; // as for clBuildProgram
    int input_count;
    char **inputs;
};

// Ends the process after --help, --version or a mistake. Moves the inputs to the front of `arguments`.
struct command_line read_command_line(int count, char **arguments);

// Prints the message after the program's name, and ends the process.
__attribute__((format(printf, 2, 3))) _Noreturn void fail(int status, const char *format, ...);
