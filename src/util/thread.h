// Starts the library's own threads.
#pragma once

#include <stdbool.h>

// The thread is detached, and blocks the application's signals. Faults stay open, for a crash handler to see.
bool als_start_thread(void *(*run)(void *data), void *data);
