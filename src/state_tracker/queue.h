// A command queue. Its commands run one at a time, on its own pipe context.
#pragma once

#include "state_tracker/command.h"

#define MAX_QUEUE_PROPERTIES 5
#define NO_SLEEPER UINT64_MAX

struct _cl_command_queue {
    struct object object;
    cl_context context;
    cl_device_id device;
    struct als_pipe_context *pipe;
    _Atomic cl_command_queue_properties properties;
    cl_queue_properties property_list[MAX_QUEUE_PROPERTIES]; // as the application gave it
    size_t property_bytes;

    // Under the scheduler's lock.
    struct command *oldest, *newest; // unfinished
    struct command *first_ready, *last_ready;
    struct command *barrier; // the newest unfinished command that blocks later ones
    uint64_t submitted;
    size_t backlog;
    bool is_busy;   // a thread is running one of its commands
    bool is_listed; // among the queues that a runner may take
    cl_command_queue previous_listed, next_listed;
    uint64_t due_tick;
    cl_int failure;          // of a command, until a waiting call has returned it
    pthread_cond_t progress; // for the threads that wait on its commands
    uint64_t wake_sequence;  // the least that one of them waits for, or NO_SLEEPER
};

cl_command_queue queue_create(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                              const cl_queue_properties *list, size_t list_bytes);

// How a command joins a queue: the parameters that every clEnqueue function has.
struct submission {
    cl_command_type type;
    struct wait_list wait;
    cl_event *event; // where the application wants the event, or NULL
    bool is_blocking;
};

// Takes the command, even on failure. NULL stands for one that could not be allocated.
cl_int queue_submit(cl_command_queue queue, struct command *command, const struct submission *submission);
