// One conversion specification of an OpenCL C printf format:
// %[flags][width][.precision][vN][length]conversion
#pragma once

#include <stddef.h>

// Greater widths and precisions are cut to this.
#define ALS_PRINTF_MAX_FIELD 65535

struct als_printf_directive {
    char flags[6]; // each of "-+ #0" at most once
    int width;
    int precision;         // -1 if absent
    unsigned length_bytes; // the size that the length modifier names, or 0
    char conversion;       // '%' for "%%", and NUL if the text is not a specification
};

// `text` starts with '%', and need not end with a NUL. Returns how many bytes were read, at least one.
size_t als_read_printf_directive(const char *text, size_t size, struct als_printf_directive *directive);
