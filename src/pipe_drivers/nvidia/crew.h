// Threads that help with a job if they wake in time.
#pragma once

#include <stddef.h>

#define MAX_HELPERS 7

// Calls `work` on this thread, and at the same time on up to `helpers` others. Returns when all calls have.
void work_with_crew(void (*work)(void *job), void *job, size_t helpers);
