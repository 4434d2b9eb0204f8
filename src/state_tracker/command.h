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
    // `run` does nothing but record on the pipe context, so earlier commands need not have ended.
    bool only_records;
    // For a trace: may give the command a name of its own.
    void (*describe)(const struct command *command, const char **name, struct als_bytes *detail);
};

struct memory_use {
    cl_mem memory;
    size_t offset;
    size_t size;
    unsigned access; // memory_access bits
};

struct host_range {
    uintptr_t start, end;
};

struct command {
    const struct command_hooks *hooks;
    cl_command_queue queue; // set by queue_submit
    struct memory_use *uses;
    size_t use_count;
    bool waits_for_earlier; // even in an out-of-order queue
    bool blocks_later;      // likewise
    struct host_range host; // the application's memory that a read or a write of a resource touches
    bool writes_host;

    // Set by queue_submit.
    bool is_observed; // the application can wait for this very command
    bool is_timed;
    bool is_streamed; // rather than run alone

    // The scheduler's.
    cl_event event;
    struct command *earlier, *later; // among the queue's unfinished commands
    struct command *next;            // in the ready list, and then in the stream
    struct dependency *dependencies;
    size_t dependency_count;
    size_t blockers;
    bool is_doomed; // an event in the wait list has failed
    cl_ulong record_time;

    // The stream's.
    cl_int result;
    bool ends_batch; // and so has the following
    struct als_pipe_fence *fence;
    cl_int flush_result;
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
cl_int command_report(struct command *command, enum als_pipe_status status, const char *reason);

// The rest are the scheduler's, and need no lock.
bool command_can_stream(const struct command *command);
// How many bytes command_record would have to wait for the device to move, at a guess.
size_t command_slow_bytes(const struct command *command);
// Where a driver may correct the command's start, as als_pipe_launch.start_time; or NULL.
cl_ulong *command_start_time(struct command *command);
// Puts the memory in place and calls `run`.
cl_int command_record(struct command *command);
// Once the device is done with what was recorded: settles the event's times.
void command_note_end(struct command *command, cl_int result);
// Does all of the work and waits for it.
cl_int command_execute(struct command *command);
// Lets go of all that the command holds.
void command_release_contents(struct command *command);
