#include "state_tracker/queue.h"
#include "state_tracker/storage.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

void *command_create(const struct command_hooks *hooks, size_t size, size_t max_uses)
{
    size = (size + alignof(struct memory_use) - 1) & -alignof(struct memory_use);
    // Not calloc, which passes by the allocator's per-thread cache.
    struct command *command = malloc(size + max_uses * sizeof(struct memory_use));
    if (!command)
        return NULL;
    memset(command, 0, size);
    command->hooks = hooks;
    command->uses = (struct memory_use *)((char *)command + size);
    return command;
}

void command_use_range(struct command *command, cl_mem memory, size_t offset, size_t size, unsigned access)
{
    command->uses[command->use_count++] = (struct memory_use){object_retain(memory), offset, size, access};
}

void command_use(struct command *command, cl_mem memory, unsigned access)
{
    command_use_range(command, memory, 0, memory->size, access);
}

void command_release_contents(struct command *command)
{
    if (command->hooks->destroy)
        command->hooks->destroy(command);
    for (size_t i = 0; i < command->use_count; i++)
        object_release(command->uses[i].memory);
    for (size_t i = 0; i < command->dependency_count; i++)
        object_release(command->dependencies[i].event);
    free(command->dependencies);
}

void command_destroy(struct command *command)
{
    if (!command)
        return;
    command_release_contents(command);
    free(command);
}

cl_int command_status(struct command *command, struct als_pipe_context *pipe, enum als_pipe_status status)
{
    if (status == ALS_PIPE_OK)
        return CL_SUCCESS;
    const char *reason = status == ALS_PIPE_FAILED        ? pipe->last_error(pipe)
                         : status == ALS_PIPE_DEVICE_LOST ? "the device is lost"
                                                          : "out of memory";
    context_report(command->queue->context, "a command failed on %s: %s", pipe->screen->caps->name, reason);
    return error_from_pipe(status);
}

static cl_int place_memory(struct command *command)
{
    cl_device_id device = command->queue->device;
    for (const struct memory_use *use = command->uses; use < command->uses + command->use_count; use++) {
        cl_int error = storage_prepare(use->memory->storage, use->access & MEMORY_ON_HOST ? NULL : device,
                                       use->memory->offset + use->offset, use->size, use->access);
        if (error != CL_SUCCESS) {
            context_report(command->queue->context,
                           "a command failed on %s: cannot bring it %zu bytes of memory", device->caps->name,
                           use->size);
            return error;
        }
    }
    return CL_SUCCESS;
}

cl_int command_execute(struct command *command)
{
    struct als_pipe_context *pipe = command->queue->pipe;
    cl_int error = command->queue->context->has_separate_memory ? place_memory(command) : CL_SUCCESS;
    if (error != CL_SUCCESS || !command->hooks->run)
        return error;
    error = command->hooks->run(command, pipe);
    // Even after a failure, since what was recorded before it may still use the command's memory.
    enum als_pipe_status status = pipe_finish(pipe);
    if (error == CL_SUCCESS)
        error = command_status(command, pipe, status);
    if (error == CL_SUCCESS && command->hooks->complete)
        error = command->hooks->complete(command, pipe);
    return error;
}
