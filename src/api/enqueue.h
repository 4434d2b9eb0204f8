// The last step of every clEnqueue function.
#pragma once

#include "api/require.h"

cl_int check_wait_list(cl_context context, cl_uint count, const cl_event *events);
// Checks the wait list for a valid queue, and submits. Takes the command, as queue_submit does.
cl_int enqueue(cl_command_queue queue, struct command *command, const struct submission *submission);

// In a clEnqueue function whose last three parameters have their usual names.
#define SUBMISSION(command_type, blocking)                                                                   \
    (&(struct submission){command_type, {num_events_in_wait_list, event_wait_list}, event, (blocking) != 0})
