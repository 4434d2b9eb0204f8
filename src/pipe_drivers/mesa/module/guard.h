// Keeps Mesa from printing in the application, and from ending it.
#pragma once

#include "util/bytes.h"

bool prepare_guards(void (*on_failure)(void *owner, const char *reason), bool is_verbose);
bool run_guarded(void *owner, void (*work)(void *argument), void *argument, struct als_bytes *log);
// Adds a line to the log of the guard that this thread is under.
__attribute__((format(printf, 1, 2))) void explain(const char *format, ...);
