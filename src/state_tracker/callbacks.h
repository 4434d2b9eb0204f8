// The threads that call the callbacks of commands' events. Every function needs the scheduler's lock.
#pragma once

#include "state_tracker/queue.h"

// Starts the first thread unless there is one. Returns false if it cannot.
bool callbacks_start(void);
// Takes a list of callbacks that are due, since the event has reached this status.
void callbacks_post(cl_event event, struct event_callback *due, cl_int status);
// Waits for those of the queue that are due now, unless one of them takes long.
void callbacks_linger(cl_command_queue queue);
