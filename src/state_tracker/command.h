// A unit of work for a queue. Each kind of command embeds this at the start of a structure of its own.
#pragma once

#include "state_tracker/event.h"
#include "state_tracker/memory.h"

struct command;

// Each hook is optional, and is called on any thread with no lock held.
struct command_hooks {
    // Records the work, once the wait list is complete and the memory is in place. The scheduler flushes.
    // Not called if an event in the wait list has failed.
    cl_int (*run)(struct command *command, struct als_pipe_context *pipe);
    // Follows a `run` that succeeded, when the device is done and before the event completes.
    cl_int (*complete)(struct command *command, struct als_pipe_context *pipe);
    // Frees what the structure owns. Always called, and before the event completes.
    void (*destroy)(struct command *command);
};

struct memory_use {
    cl_mem memory;
    size_t offset;
    size_t size;
    unsigned access; // memory_access bits
};

struct command {
    const struct command_hooks *hooks;
    cl_command_queue queue; // set by queue_submit
    struct memory_use *uses;
    size_t use_count;
    bool waits_for_earlier; // even in an out-of-order queue
    bool blocks_later;      // likewise

    // The scheduler's.
    cl_event event;
    struct command *earlier, *later; // among the queue's unfinished commands
    struct command *next_ready;
    struct dependency *dependencies;
    size_t dependency_count;
    size_t blockers;
    bool is_doomed; // an event in the wait list has failed
};

// Returns `size` zeroed bytes that start with the command, with room elsewhere for `max_uses` uses; or NULL.
void *command_create(const struct command_hooks *hooks, size_t size, size_t max_uses);
// Retains the memory object, and has a valid copy of it on the queue's device (or the host) before `run`.
void command_use(struct command *command, cl_mem memory, unsigned access);
void command_use_range(struct command *command, cl_mem memory, size_t offset, size_t size, unsigned access);
// For a command that was never submitted.
void command_destroy(struct command *command);

// The error for what a pipe function returned; reports a failure to the context.
cl_int command_status(struct command *command, struct als_pipe_context *pipe, enum als_pipe_status status);

// The scheduler's: does all of the work and waits for it; lets go of all that the command holds.
cl_int command_execute(struct command *command);
void command_release_contents(struct command *command);
