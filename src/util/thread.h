// Starts the library's own threads.
#pragma once

#include <pthread.h>
#include <stdbool.h>

// The thread is detached, and blocks the application's signals. Faults stay open, for a crash handler to see.
bool als_start_thread(void *(*run)(void *data), void *data);
// The same, for a thread that the caller joins.
bool als_start_joinable_thread(pthread_t *thread, void *(*run)(void *data), void *data);
