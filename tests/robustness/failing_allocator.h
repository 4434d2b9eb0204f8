// Stands in for the C library's malloc and mmap in the whole process, so that a test can make one call fail.
#pragma once

#include <stdbool.h>

// The allocation after this many others fails, whichever thread asks for it.
void fail_allocation_after(long count);
// Returns whether one has failed since.
bool stop_failing(void);
long live_allocations(void);
