// A timeline is in the Trace Event Format, which Perfetto opens.
#include "util/escape.h"
#include "util/trace_sinks.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Tracks pass for threads, with numbers above any that Linux gives.
#define FIRST_TRACK 100000000

enum destination {
    TO_NOWHERE,
    TO_FILE,
    TO_SUMMARY,
};

static _Atomic enum destination destination;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_process_named;

static void start_afresh(void)
{
    pthread_mutex_init(&lock, NULL);
    is_process_named = false;
    trace_summary_forget();
}

static void read_setting(void)
{
    const char *setting = secure_getenv("ALSIKE_TRACE");
    if (!setting || !*setting)
        return;
    pthread_atfork(NULL, NULL, start_afresh);
    if (strcmp(setting, "summary") == 0)
        destination = TO_SUMMARY;
    else if (trace_file_open(setting))
        destination = TO_FILE;
}

bool als_is_tracing(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_setting);
    return destination != TO_NOWHERE;
}

// This runs after the application's exit handlers, whose work therefore counts.
__attribute__((destructor)) static void print_summary(void)
{
    if (destination != TO_SUMMARY)
        return;
    pthread_mutex_lock(&lock);
    trace_summary_print();
    pthread_mutex_unlock(&lock);
}

static void append_text(struct als_bytes *event, const char *key, const char *text)
{
    als_bytes_printf(event, "\"%s\":\"", key);
    als_append_escaped(event, text);
    als_bytes_append(event, "\"", 1);
}

static void append_microseconds(struct als_bytes *event, const char *key, uint64_t nanoseconds)
{
    als_bytes_printf(event, "\"%s\":%" PRIu64 ".%03u,", key, nanoseconds / 1000,
                     (unsigned)(nanoseconds % 1000));
}

static void begin_event(struct als_bytes *event, char phase, uint32_t track, const char *name)
{
    als_bytes_printf(event, "{\"ph\":\"%c\",\"pid\":%d,\"tid\":%u,", phase, (int)getpid(),
                     track ? track : (uint32_t)gettid());
    append_text(event, "name", name);
}

static void append_naming(struct als_bytes *event, const char *what, uint32_t track, const char *name)
{
    begin_event(event, 'M', track, what);
    als_bytes_printf(event, ",\"args\":{");
    append_text(event, "name", name);
    als_bytes_printf(event, "}}");
}

static void write_event(struct als_bytes *event)
{
    pthread_mutex_lock(&lock);
    if (!is_process_named) {
        als_bytes_printf(event, ",\n");
        append_naming(event, "process_name", 0, program_invocation_short_name);
        is_process_named = !event->failed;
    }
    if (destination == TO_FILE && !event->failed && !trace_file_append(event))
        destination = TO_NOWHERE;
    pthread_mutex_unlock(&lock);
    als_bytes_free(event);
}

uint32_t als_trace_add_track(const char *name)
{
    static atomic_uint track_count;
    uint32_t track = FIRST_TRACK + ++track_count;
    if (destination == TO_FILE) {
        struct als_bytes event = {0};
        append_naming(&event, "thread_name", track, name);
        write_event(&event);
    }
    return track;
}

static void write_span(const struct als_trace_span *span)
{
    struct als_bytes event = {0};
    begin_event(&event, 'X', span->track, span->name);
    als_bytes_printf(&event, ",\"cat\":\"%s\",", span->kind);
    append_microseconds(&event, "ts", span->start);
    append_microseconds(&event, "dur", span->end - span->start);
    als_bytes_printf(&event, "\"args\":{");
    if (span->device)
        append_text(&event, "device", span->device);
    if (span->device && span->detail)
        als_bytes_printf(&event, ",");
    if (span->detail)
        append_text(&event, "detail", span->detail);
    als_bytes_printf(&event, "}}");
    write_event(&event);
}

void als_trace(const struct als_trace_span *span)
{
    if (!als_is_tracing())
        return;
    if (destination == TO_FILE) {
        write_span(span);
    } else if (destination == TO_SUMMARY) {
        pthread_mutex_lock(&lock);
        trace_summary_add(span);
        pthread_mutex_unlock(&lock);
    }
}
