// A command counts its blockers: the unfinished events that it depends on, and one more while it must wait
// for the earlier commands of its queue. At zero it joins its queue's ready list. Finishing an event only
// counts down, and never runs anything, so a chain of any length takes no stack.
#include "state_tracker/scheduler.h"
#include "state_tracker/runners.h"

#include <stdlib.h>

// A thread that enqueues faster than the device runs pauses now and then, so that memory stays flat.
#define BACKLOG_LIMIT 4096
#define COMMANDS_PER_PAUSE 1024
#define MAX_PAUSE_NANOSECONDS 10000000

static pthread_cond_t user_event_set = PTHREAD_COND_INITIALIZER;

static void offer(cl_command_queue queue, bool is_urgent)
{
    if (queue->first_ready && !queue->is_busy)
        runners_offer(queue, is_urgent);
}

// Returns whether the command became ready.
static bool unblock(struct command *command)
{
    if (--command->blockers)
        return false;
    cl_command_queue queue = command->queue;
    *(queue->first_ready ? &queue->last_ready->next_ready : &queue->first_ready) = command;
    queue->last_ready = command;
    return true;
}

// Returns the callbacks that are due, oldest first.
static struct event_callback *set_status(cl_event event, cl_int status)
{
    atomic_store_explicit(&event->status, status, memory_order_release);
    struct event_callback *due = NULL;
    for (struct event_callback **link = &event->callbacks, *callback; (callback = *link);) {
        if (status <= callback->status) {
            *link = callback->next;
            callback->next = due;
            due = callback;
        } else {
            link = &callback->next;
        }
    }
    return due;
}

static void pass_failure(const struct dependency *edge)
{
    if (edge->event->status >= 0 || !edge->passes_failure)
        return;
    edge->command->is_doomed = true;
    if (edge->event->fault)
        edge->command->event->fault = edge->event->fault;
}

static void unblock_dependents(cl_event event)
{
    // The list is newest first, and commands should become ready in the order that they came.
    struct dependency *oldest = NULL;
    while (event->dependents) {
        struct dependency *edge = event->dependents;
        event->dependents = edge->next;
        edge->next = oldest;
        oldest = edge;
    }
    for (struct dependency *edge = oldest; edge; edge = edge->next) {
        pass_failure(edge);
        if (unblock(edge->command))
            offer(edge->command->queue, true);
    }
}

static void join_queue(cl_command_queue queue, struct command *command)
{
    command->event->sequence = ++queue->submitted;
    queue->backlog++;
    command->earlier = queue->newest;
    *(queue->newest ? &queue->newest->later : &queue->oldest) = command;
    queue->newest = command;

    command->blockers = 1; // until all are counted
    if (command->waits_for_earlier)
        command->blockers += command->earlier != NULL;
    else if (queue->barrier)
        command->dependencies[command->dependency_count++] =
            (struct dependency){NULL, object_retain(queue->barrier->event), command, false};
    if (command->blocks_later)
        queue->barrier = command;

    for (size_t i = 0; i < command->dependency_count; i++) {
        struct dependency *edge = &command->dependencies[i];
        if (edge->event->status > CL_COMPLETE) {
            edge->next = edge->event->dependents;
            edge->event->dependents = edge;
            command->blockers++;
        }
        pass_failure(edge);
    }
    unblock(command);
}

static bool is_finished_up_to(cl_command_queue queue, uint64_t sequence)
{
    return !queue->oldest || queue->oldest->event->sequence > sequence;
}

static void leave_queue(cl_command_queue queue, struct command *command)
{
    *(command->earlier ? &command->earlier->later : &queue->oldest) = command->later;
    *(command->later ? &command->later->earlier : &queue->newest) = command->earlier;
    queue->backlog--;
    if (queue->barrier == command)
        queue->barrier = NULL;
    if (!command->earlier && command->later && command->later->waits_for_earlier)
        unblock(command->later);

    if (queue->wake_sequence != NO_SLEEPER && (command->event->sequence >= queue->wake_sequence ||
                                               is_finished_up_to(queue, queue->wake_sequence))) {
        queue->wake_sequence = NO_SLEEPER;
        pthread_cond_broadcast(&queue->progress);
    }
}

// Runs the queue's first ready command, letting go of the lock meanwhile. The caller holds a reference to the
// queue, so that releasing the event under the lock cannot reach the application's destructor callbacks.
static void run_next(cl_command_queue queue)
{
    struct command *command = queue->first_ready;
    cl_event event = command->event;
    queue->first_ready = command->next_ready;
    queue->is_busy = true;
    runners_withdraw(queue);
    bool is_doomed = command->is_doomed;
    struct event_callback *callbacks = is_doomed ? NULL : set_status(event, CL_RUNNING);
    pthread_mutex_unlock(&scheduler_lock);

    event_run_callbacks(event, callbacks, CL_RUNNING);
    if (event->is_profiled)
        event->start_time = clock_nanoseconds();
    cl_int status = is_doomed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : command_execute(command);
    if (event->is_profiled)
        event->end_time = clock_nanoseconds();
    command_release_contents(command);

    pthread_mutex_lock(&scheduler_lock);
    if (!is_doomed)
        event->fault = status;
    if (queue->failure == CL_SUCCESS)
        queue->failure = event->fault;
    callbacks = set_status(event, status);
    leave_queue(queue, command);
    unblock_dependents(event);
    queue->is_busy = false;
    free(command);
    if (callbacks) {
        // A callback may take its time, or wait for the commands that follow.
        offer(queue, false);
        pthread_mutex_unlock(&scheduler_lock);
        event_run_callbacks(event, callbacks, status);
        pthread_mutex_lock(&scheduler_lock);
    }
    object_release(event);
}

void scheduler_drain(cl_command_queue queue)
{
    while (queue->first_ready && !queue->is_busy)
        run_next(queue);
}

static void ask_for_wake(cl_command_queue queue, uint64_t sequence)
{
    offer(queue, true);
    if (sequence < queue->wake_sequence)
        queue->wake_sequence = sequence;
}

// One step of waiting for the commands up to `sequence`. A later one is left alone: it might not end until
// this thread has gone on.
static void run_or_sleep(cl_command_queue queue, uint64_t sequence)
{
    if (queue->first_ready && !queue->is_busy && queue->first_ready->event->sequence <= sequence) {
        run_next(queue);
    } else {
        ask_for_wake(queue, sequence);
        pthread_cond_wait(&queue->progress, &scheduler_lock);
    }
}

static void wait_for_command(cl_event event)
{
    while (event->status > CL_COMPLETE)
        run_or_sleep(event->queue, event->sequence);
    offer(event->queue, true);
}

static cl_int take_failure(cl_command_queue queue)
{
    cl_int failure = queue->failure;
    queue->failure = CL_SUCCESS;
    return failure;
}

static void limit_backlog(cl_command_queue queue)
{
    if (queue->backlog < BACKLOG_LIMIT || queue->submitted % COMMANDS_PER_PAUSE != 0 ||
        !(queue->is_busy || queue->first_ready))
        return;
    // The pause lasts only while the device gains ground, since a command may be waiting for this thread.
    size_t before;
    do {
        before = queue->backlog;
        ask_for_wake(queue, queue->submitted - BACKLOG_LIMIT / 2);
        wait_briefly(&queue->progress, MAX_PAUSE_NANOSECONDS);
    } while (queue->backlog >= BACKLOG_LIMIT && queue->backlog < before);
}

cl_int scheduler_submit(struct command *command, bool is_blocking)
{
    cl_command_queue queue = command->queue;
    cl_event event = command->event;
    pthread_mutex_lock(&scheduler_lock);
    bool runs_here = is_blocking && !queue->oldest && command->dependency_count == 0;
    if (!runs_here && !runners_start()) {
        pthread_mutex_unlock(&scheduler_lock);
        context_report(queue->context, "cannot start a thread to run commands");
        command_destroy(command);
        object_release(event);
        return CL_OUT_OF_RESOURCES;
    }

    join_queue(queue, command);
    cl_int result = CL_SUCCESS;
    if (is_blocking) {
        wait_for_command(event);
        // What a blocking call fetches is not to be trusted if a command before it failed.
        result = take_failure(queue);
        if (event->status < 0)
            result = event->status;
    } else {
        offer(queue, false);
        limit_backlog(queue);
    }
    pthread_mutex_unlock(&scheduler_lock);
    return result;
}

void scheduler_flush(cl_command_queue queue)
{
    pthread_mutex_lock(&scheduler_lock);
    offer(queue, true);
    pthread_mutex_unlock(&scheduler_lock);
}

cl_int scheduler_finish(cl_command_queue queue)
{
    // A callback may release the application's last reference.
    object_retain(queue);
    pthread_mutex_lock(&scheduler_lock);
    uint64_t sequence = queue->submitted;
    while (!is_finished_up_to(queue, sequence))
        run_or_sleep(queue, sequence);
    offer(queue, true);
    cl_int result = take_failure(queue);
    pthread_mutex_unlock(&scheduler_lock);
    object_release(queue);
    return result;
}

cl_int scheduler_wait(cl_event event)
{
    if (event->status == CL_COMPLETE)
        return CL_COMPLETE;
    object_retain(event);
    pthread_mutex_lock(&scheduler_lock);
    if (event->queue) {
        wait_for_command(event);
        if (event->queue->failure == event->fault)
            take_failure(event->queue);
    }
    while (event->status > CL_COMPLETE)
        pthread_cond_wait(&user_event_set, &scheduler_lock);
    cl_int status = event->status;
    pthread_mutex_unlock(&scheduler_lock);
    object_release(event);
    return status;
}

bool scheduler_set_user_event(cl_event event, cl_int status)
{
    object_retain(event);
    pthread_mutex_lock(&scheduler_lock);
    bool is_first = event->status > CL_COMPLETE;
    struct event_callback *callbacks = NULL;
    if (is_first) {
        callbacks = set_status(event, status);
        unblock_dependents(event);
        pthread_cond_broadcast(&user_event_set);
    }
    pthread_mutex_unlock(&scheduler_lock);
    event_run_callbacks(event, callbacks, status);
    object_release(event);
    return is_first;
}

bool scheduler_keep_callback(cl_event event, struct event_callback *callback)
{
    pthread_mutex_lock(&scheduler_lock);
    bool is_kept = event->status > callback->status;
    if (is_kept) {
        callback->next = event->callbacks;
        event->callbacks = callback;
        if (event->queue)
            offer(event->queue, true);
    }
    pthread_mutex_unlock(&scheduler_lock);
    return is_kept;
}
