// Streams and events. A stream's work is done only when somebody asks whether it has been.
#include "nvidia/libcuda/model.h"
#include "util/clock.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

// Never freed, since events outlive their streams.
struct cuda_stream_handle {
    cuda_stream next;
    struct operation *oldest, *newest;
    uint64_t enqueued, done; // counts of operations
    uint64_t busy_until;     // when the last operation ends, in nanoseconds
};

struct cuda_event_handle {
    cuda_stream stream;
    uint64_t after; // this many operations
    uint64_t nanoseconds;
    bool is_timed;
};

static cuda_stream streams;

static uint64_t next_start(cuda_stream stream)
{
    uint64_t time = als_nanoseconds();
    return time > stream->busy_until ? time : stream->busy_until;
}

void enqueue(cuda_stream stream, struct operation *operation)
{
    operation->ends = stream->busy_until =
        next_start(stream) + (operation->is_kernel ? test_cuda.kernel_nanoseconds : 0);
    *(stream->oldest ? &stream->newest->next : &stream->oldest) = operation;
    stream->newest = operation;
    stream->enqueued++;
}

static void carry_out(const struct operation *operation)
{
    if (operation->is_kernel)
        fault = test_cuda.kernel_fault;
    const size_t *to = operation->to_pitches, *from = operation->from_pitches;
    for (size_t z = 0; operation->to && z < operation->extent[2]; z++)
        for (size_t y = 0; y < operation->extent[1]; y++)
            memcpy(operation->to + (y * to[0]) + (z * to[1]), operation->from + (y * from[0]) + (z * from[1]),
                   operation->extent[0]);
}

static cuda_result advance(cuda_stream stream, uint64_t count)
{
    while (stream->done < count && !fault) {
        struct operation *operation = stream->oldest;
        if (operation->ends > als_nanoseconds())
            return CUDA_NOT_READY;
        carry_out(operation);
        stream->oldest = operation->next;
        stream->done++;
        free(operation);
    }
    return fault;
}

// Returns whether that took a wait.
static bool finish(cuda_stream stream)
{
    bool has_waited = false;
    for (; advance(stream, stream->enqueued) == CUDA_NOT_READY; has_waited = true)
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    return has_waited;
}

void stall(void)
{
    for (cuda_stream stream = streams; stream; stream = stream->next)
        test_cuda.stalls += finish(stream);
}

cuda_result cuStreamCreate(cuda_stream *stream, unsigned flags)
{
    CALL(NEEDS_CONTEXT | NEEDS_MEMORY);
    *stream = calloc(1, sizeof **stream);
    (*stream)->next = streams;
    streams = *stream;
    return flags == CUDA_STREAM_INDEPENDENT ? CUDA_OK : CUDA_INVALID_VALUE;
}

cuda_result cuStreamDestroy_v2(cuda_stream stream)
{
    return cuStreamSynchronize(stream);
}

cuda_result cuStreamSynchronize(cuda_stream stream)
{
    CALL(NEEDS_CONTEXT);
    test_cuda.stalls += finish(stream);
    return fault;
}

cuda_result cuStreamWaitEvent(cuda_stream stream, cuda_event event, unsigned flags)
{
    (void)flags;
    CALL(NEEDS_CONTEXT);
    if (event->nanoseconds > stream->busy_until)
        stream->busy_until = event->nanoseconds;
    return CUDA_OK;
}

cuda_result cuEventCreate(cuda_event *event, unsigned flags)
{
    CALL(NEEDS_CONTEXT | NEEDS_MEMORY);
    *event = calloc(1, sizeof **event);
    (*event)->is_timed = flags == CUDA_EVENT_TIMED;
    return CUDA_OK;
}

cuda_result cuEventDestroy_v2(cuda_event event)
{
    CALL(0);
    free(event);
    return CUDA_OK;
}

cuda_result cuEventRecord(cuda_event event, cuda_stream stream)
{
    CALL(NEEDS_CONTEXT | NEEDS_MEMORY);
    event->stream = stream;
    event->after = stream->enqueued;
    event->nanoseconds = next_start(stream);
    return CUDA_OK;
}

static cuda_result reach(cuda_event event)
{
    return event->stream ? advance(event->stream, event->after) : CUDA_OK;
}

cuda_result cuEventQuery(cuda_event event)
{
    CALL(NEEDS_CONTEXT);
    return reach(event);
}

cuda_result cuEventElapsedTime(float *milliseconds, cuda_event start, cuda_event end)
{
    CALL(NEEDS_CONTEXT);
    if (!start->is_timed || !end->is_timed || !start->stream || !end->stream)
        return CUDA_INVALID_VALUE;
    *milliseconds = (float)(int64_t)(end->nanoseconds - start->nanoseconds) / 1e6F;
    cuda_result result = reach(start);
    return result ? result : reach(end);
}
