// From source, SPIR-V or SPIR to programs.
#pragma once

#include "alsike/compiler/request.h"

// Hears of each file that a compilation read (with its content) or looked for in vain (content NULL), which
// the cache needs to know. A NULL path says that the result cannot be cached, as with __TIME__.
struct file_observer {
    void (*saw)(struct file_observer *observer, const char *path, const void *content, size_t size);
};

// On success the caller owns *program. A clean build leaves the log empty.
enum als_compile_status compile_program(const struct als_compile_request *request,
                                        struct file_observer *observer, struct als_program **program,
                                        struct als_bytes *log);
enum als_compile_status link_programs(const struct als_link_request *request, struct als_program **program,
                                      struct als_bytes *log);
