// The life of one job, in a process forked for it.
#pragma once

#include "alsike/compiler/request.h"

struct back_end {
    const char *family;
    enum als_compile_status (*generate)(const struct als_generate_request *request, struct als_bytes *code,
                                        struct als_bytes *log);
};

// Defined beside main. A NULL family ends it.
extern const struct back_end back_ends[];

// Reads the request from `data`, answers it, and ends the process without tearing anything down.
_Noreturn void run_job(int data, size_t request_bytes);
