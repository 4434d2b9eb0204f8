#include "state_tracker/queue.h"
#include "state_tracker/command_trace.h"
#include "state_tracker/scheduler.h"

#include <stdlib.h>
#include <string.h>

static void destroy_queue(void *object)
{
    cl_command_queue queue = object;
    if (queue->pipe)
        queue->pipe->destroy(queue->pipe);
    pthread_cond_destroy(&queue->progress);
    object_release(queue->device);
    object_release(queue->context);
}

cl_command_queue queue_create(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                              const cl_queue_properties *list, size_t list_bytes)
{
    cl_command_queue queue = object_create(OBJECT_QUEUE, sizeof *queue, destroy_queue);
    if (!queue)
        return NULL;
    queue->context = object_retain(context);
    queue->device = object_retain(device);
    atomic_init(&queue->properties, properties);
    queue->property_bytes = list_bytes;
    if (list_bytes)
        memcpy(queue->property_list, list, list_bytes);
    pthread_cond_init(&queue->progress, NULL);
    queue->wake_sequence = NO_SLEEPER;
    queue->track = trace_add_queue(device);
    queue->has_stream = device->screen->fence_finish != NULL;
    queue->pipe = device->screen->context_create(device->screen);
    if (!queue->pipe) {
        handle_release(queue);
        return NULL;
    }
    return queue;
}

// The scheduler cannot fail half way, so every edge that it could need is allocated first.
static bool add_dependencies(struct command *command, const struct wait_list *wait)
{
    if (wait->count == 0 && command->waits_for_earlier)
        return true;
    size_t barrier_room = command->waits_for_earlier ? 0 : 1;
    command->dependencies = malloc((wait->count + barrier_room) * sizeof(struct dependency));
    if (!command->dependencies)
        return false;
    for (cl_uint i = 0; i < wait->count; i++)
        command->dependencies[i] = (struct dependency){NULL, object_retain(wait->events[i]), command, true};
    command->dependency_count = wait->count;
    return true;
}

cl_int queue_submit(cl_command_queue queue, struct command *command, const struct submission *submission)
{
    if (!command)
        return CL_OUT_OF_HOST_MEMORY;
    command->queue = queue;
    if (!(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        command->waits_for_earlier = true;
    cl_event event = NULL;
    if (add_dependencies(command, &submission->wait))
        event = event_create(queue->context, queue, submission->type);
    if (!event) {
        command_destroy(command);
        return CL_OUT_OF_HOST_MEMORY;
    }
    command->event = event;
    command->is_observed = submission->event || submission->is_blocking;
    command->is_timed = queue->track || (event->is_profiled && submission->event);
    command->is_streamed = queue->has_stream && command_can_stream(command);

    if (!command->is_observed) {
        handle_disown(event);
        return scheduler_submit(command, false);
    }
    object_retain(event);
    cl_int result = scheduler_submit(command, submission->is_blocking);
    if (result == CL_SUCCESS && submission->event)
        *submission->event = event;
    else
        handle_release(event);
    return result;
}
