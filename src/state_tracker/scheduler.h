// The event graph: decides when each command may run, and has a waiting thread run what it waits for.
#pragma once

#include "state_tracker/queue.h"

// Takes the command, whose queue, event and dependencies are set.
cl_int scheduler_submit(struct command *command, bool is_blocking);
// Has the queue's ready commands start now, rather than within a millisecond or two.
void scheduler_flush(cl_command_queue queue);
// Returns the fault of a command, if no waiting call has returned it yet.
cl_int scheduler_finish(cl_command_queue queue);
// Returns the event's final status.
cl_int scheduler_wait(cl_event event);

// Returns false if the user event already has a final status.
bool scheduler_set_user_event(cl_event event, cl_int status);
// Takes the callback, unless the event has already reached its status.
bool scheduler_keep_callback(cl_event event, struct event_callback *callback);

// For the runners, under the lock: runs the queue's commands until none is ready.
void scheduler_drain(cl_command_queue queue);
