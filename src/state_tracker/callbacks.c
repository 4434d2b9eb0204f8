// A callback may want a lock that the application holds while it waits for the command, so it runs neither on
// the waiting thread nor on a runner, which other commands need. Each queue's are called in order, by one
// thread at a time.
#include "state_tracker/callbacks.h"
#include "state_tracker/runners.h"
#include "util/thread.h"

#include <stdlib.h>

#define MAX_CALLERS 64
// Many applications expect a callback to have run when their wait returns, though nothing promises that.
#define CALL_GRACE_NANOSECONDS 5000000
#define START_GRACE_NANOSECONDS 500000000

struct callers {
    cl_command_queue first, last; // that have callbacks and no thread
    unsigned waiting_queues;
    unsigned count;
    unsigned idle; // or on their way
    pthread_cond_t call;
    // Not a thread-local flag, since the C library ends the process if it cannot allocate one.
    pthread_t threads[MAX_CALLERS];
    unsigned started;
};

static struct callers callers = {.call = PTHREAD_COND_INITIALIZER};

static void forget_callers(void)
{
    callers = (struct callers){.call = PTHREAD_COND_INITIALIZER};
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(NULL, NULL, forget_callers);
}

static void serve(cl_command_queue queue)
{
    struct due_callbacks *due = &queue->callbacks;
    for (struct event_callback *callback; (callback = due->first);) {
        due->first = callback->next;
        due->call_time = als_nanoseconds();
        pthread_mutex_unlock(&scheduler_lock);
        callback->function(callback->event, callback->status, callback->user_data);
        object_release(callback->event);
        free(callback);
        pthread_mutex_lock(&scheduler_lock);
        due->call_time = 0;
        due->returned++;
        pthread_cond_broadcast(&queue->progress);
    }
    due->is_served = false;
}

static void *call_callbacks(void *unused)
{
    pthread_setname_np(pthread_self(), "alsike-callback");
    pthread_mutex_lock(&scheduler_lock);
    callers.threads[callers.started++] = pthread_self();
    for (;;) {
        while (!callers.first)
            pthread_cond_wait(&callers.call, &scheduler_lock);
        cl_command_queue queue = callers.first;
        callers.first = queue->callbacks.next_queue;
        callers.waiting_queues--;
        callers.idle--;
        serve(queue);
        // The last release may call the application.
        pthread_mutex_unlock(&scheduler_lock);
        object_release(queue);
        pthread_mutex_lock(&scheduler_lock);
        callers.idle++;
    }
    return unused;
}

static bool add_caller(void)
{
    if (callers.count == MAX_CALLERS || !als_start_thread(call_callbacks, NULL))
        return false;
    callers.count++;
    callers.idle++;
    return true;
}

bool callbacks_start(void)
{
    return callers.count || add_caller();
}

void callbacks_post(cl_event event, struct event_callback *due, cl_int status)
{
    cl_command_queue queue = event->queue;
    struct due_callbacks *list = &queue->callbacks;
    *(list->first ? &list->last->next : &list->first) = due;
    for (; due; due = due->next) {
        due->event = object_retain(event);
        if (status < 0)
            due->status = status;
        list->last = due;
        list->posted++;
    }
    if (list->is_served)
        return;
    list->is_served = true;
    list->next_queue = NULL;
    *(callers.first ? &callers.last->callbacks.next_queue : &callers.first) = object_retain(queue);
    callers.last = queue;
    // If no thread can be added, the queue waits for one that is busy now.
    if (++callers.waiting_queues > callers.idle)
        add_caller();
    pthread_cond_signal(&callers.call);
}

static bool is_caller(void)
{
    for (unsigned i = 0; i < callers.started; i++)
        if (pthread_equal(callers.threads[i], pthread_self()))
            return true;
    return false;
}

void callbacks_linger(cl_command_queue queue)
{
    const struct due_callbacks *due = &queue->callbacks;
    if (due->returned == due->posted || is_caller())
        return;
    cl_ulong arrival = als_nanoseconds();
    for (uint64_t posted = due->posted; due->returned < posted;) {
        cl_ulong now = als_nanoseconds();
        if (due->call_time ? now - due->call_time >= CALL_GRACE_NANOSECONDS
                           : now - arrival >= START_GRACE_NANOSECONDS)
            return;
        wait_briefly(&queue->progress, CALL_GRACE_NANOSECONDS / 4);
    }
}
