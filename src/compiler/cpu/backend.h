// The CPU back end: one kernel in, a shared object that runs its work-groups out.
#pragma once

#include "alsike/compiler/request.h"

// The request's variant is an als_cpu_variant.
enum als_compile_status generate_cpu_code(const struct als_generate_request *request, struct als_bytes *code,
                                          struct als_bytes *log);
