#include "state_tracker/event.h"
#include "state_tracker/scheduler.h"

#include <stdlib.h>

static void destroy_event(void *object)
{
    cl_event event = object;
    // Only a user event that was never set has any left.
    for (struct event_callback *callback = event->callbacks, *next; callback; callback = next) {
        next = callback->next;
        free(callback);
    }
    if (event->queue)
        object_release(event->queue);
    else
        object_release(event->context);
}

cl_event event_create(cl_context context, cl_command_queue queue, cl_command_type type)
{
    cl_event event = object_create(OBJECT_EVENT, sizeof *event, destroy_event);
    if (!event)
        return NULL;
    event->context = queue ? context : object_retain(context);
    event->queue = object_retain(queue);
    event->type = type;
    // No command waits for a flush, so none is ever merely queued.
    atomic_init(&event->status, CL_SUBMITTED);
    event->is_profiled = queue && queue->properties & CL_QUEUE_PROFILING_ENABLE;
    if (event->is_profiled)
        event->queued_time = als_nanoseconds();
    return event;
}

cl_int event_add_callback(cl_event event, cl_int status, event_function *function, void *user_data)
{
    struct event_callback *callback = malloc(sizeof *callback);
    if (!callback)
        return CL_OUT_OF_HOST_MEMORY;
    *callback = (struct event_callback){NULL, status, function, user_data};
    return scheduler_add_callback(event, callback);
}

void event_run_callbacks(cl_event event, struct event_callback *callbacks, cl_int status)
{
    for (struct event_callback *next; callbacks; callbacks = next) {
        next = callbacks->next;
        callbacks->function(event, status < 0 ? status : callbacks->status, callbacks->user_data);
        free(callbacks);
    }
}
