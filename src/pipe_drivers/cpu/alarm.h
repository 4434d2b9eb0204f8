// Sets a flag when a time has passed. A thread of its own does so, since signals are the application's.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// All zeros before it is set.
struct alarm {
    _Atomic uint32_t has_rung;
    uint64_t deadline;
    struct alarm *next;
};

// Every alarm of a process must be set for the same length. Returns false if the thread cannot be started.
bool alarm_set(struct alarm *alarm, uint32_t milliseconds);
// After this the alarm does not change, and may be freed.
void alarm_clear(struct alarm *alarm);
