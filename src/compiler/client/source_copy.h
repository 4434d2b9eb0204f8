// A debugger shows source only from a file, and an application's is a string. So a program that is built for
// debugging gets a file in the cache's folder, which its debug information names.
#pragma once

#include "alsike/compiler/request.h"

#include <limits.h>

// Returns false if the request needs no copy, or there is no place for one. The compiler writes it.
bool place_source_copy(const struct als_compile_request *request, char path[PATH_MAX]);
