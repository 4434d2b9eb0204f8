// Starts a program that the application never has to know of: no child to reap, no SIGCHLD, no copy of its
// address space and no call to its fork handlers.
#pragma once

// The program gets `channel` as its three standard descriptors and no other, default signal handling, and a
// process group of its own, out of reach of the terminal's signals. Returns 0 or an errno value.
int spawn_detached(const char *path, const char *argument, int channel);
