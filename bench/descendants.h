// Watches the processes that a driver starts, such as a compiler that works in the background.
#pragma once

#include <stdbool.h>

struct activity {
    unsigned long long ticks; // processor time so far
    bool running;
};

// Keeps processes that detach themselves among this one's descendants.
void descendants_adopt(void);
struct activity descendants_activity(void);
