// The files that Clang sees: the program's source, the base header, the request's headers, then the disk.
#pragma once

#include "compiler/bindings/clang.h"
#include "compiler/frontend/frontend.h"
#include "compiler/ir/memory.h"

// Names that no #include is likely to ask for.
#define SOURCE_NAME "<source>"
#define BASE_HEADER_NAME "/<built-in>/opencl-c-base.h"

static inline const char *source_name(const struct als_compile_request *request)
{
    return request->name ? request->name : SOURCE_NAME;
}

// The request's headers appear in the working directory.
struct source_files {
    struct clang_host host;
    const struct als_compile_request *request;
    struct file_observer *observer;
    struct als_bytes *log;
    LIST(char *) texts;
};

// `observer` may be NULL.
void open_source_files(struct source_files *files, const struct als_compile_request *request,
                       struct file_observer *observer, struct als_bytes *log);
void close_source_files(struct source_files *files);
