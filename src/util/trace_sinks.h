// The two places that a trace can go. The caller lets one thread at a time in.
#pragma once

#include "util/trace.h"

// Each that returns false has said why on standard error.
bool trace_file_open(const char *path);
// Adds one or more JSON objects, separated by commas.
bool trace_file_append(const struct als_bytes *events);

void trace_summary_add(const struct als_trace_span *span);
void trace_summary_print(void);
// For a child of fork, which must not count its parent's work.
void trace_summary_forget(void);
