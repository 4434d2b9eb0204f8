// Takes what the process writes to standard output or standard error.
#pragma once

#include "harness/harness.h"

#include <stdio.h>

struct capture {
    int descriptor;
    int file;
    int original;
};

// cmocka's own messages would be taken too, so assert nothing until the capture has ended.
struct capture begin_capture(FILE *stream);
// Returns the text, which the harness owns. It does not flush: the writer must have done that.
char *end_capture(struct harness *cl, struct capture capture);
