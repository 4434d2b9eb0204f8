// The threads that run the commands that no thread of the application is waiting for.
#pragma once

#include "state_tracker/queue.h"

// Guards the event graph, the queues' lists and the runners. Every function here needs it held.
extern pthread_mutex_t scheduler_lock;

// Starts the first runner unless there is one. Returns false if it cannot.
bool runners_start(void);
// Lists a queue that has work which no thread is doing. Unless it is urgent, the application has a moment
// to come and wait for the command, and so to run it without a change of thread.
void runners_offer(cl_command_queue queue, bool is_urgent);
void runners_withdraw(cl_command_queue queue);

// Waits on the condition, with the lock, for at most this long.
void wait_briefly(pthread_cond_t *condition, cl_ulong nanoseconds);
