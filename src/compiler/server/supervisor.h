// The server's loop: it forks a job for each ticket, holds jobs to their limits, and reports those that fail.
#pragma once

// Serves the library on the other end of standard input, and returns the exit status. Whatever the process
// has set up by then, every job inherits.
int serve_library(const char *executable);
