// From the files on the command line to one program. These end the process after an error.
#pragma once

#include "tools/cc/devices.h"

struct als_program *build_program(const struct command_line *line, const struct device *device);
// One of the listings of a whole program, in its place.
struct als_bytes list_whole_program(const struct command_line *line, const struct device *device,
                                    const char *listing);
// Prints and empties the log, and goes on only if the compiler succeeded.
void heed_compiler(enum als_compile_status status, struct als_bytes *log);
