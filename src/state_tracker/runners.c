// Waking a thread costs a system call, which is more than a small command takes. So while commands keep
// coming, one idle runner, the watcher, dozes and looks at the listed queues once a tick, and nobody wakes it
// unless the work is urgent. After a tick in which nothing was offered it sleeps until it is woken. Other
// idle runners are spares, and sleep until there is work and no watcher. None of them spins.
#include "state_tracker/runners.h"
#include "state_tracker/scheduler.h"
#include "util/thread.h"

#include <time.h>

#define TICK_NANOSECONDS 1000000
#define MAX_RUNNERS 64 // each serves one queue at a time

enum watcher_state {
    WATCHER_NONE,
    WATCHER_AWAKE, // or on its way
    WATCHER_DOZING,
    WATCHER_ASLEEP,
};

struct runners {
    cl_command_queue first_listed, last_listed;
    unsigned count;
    unsigned spares;
    bool spare_is_called;
    enum watcher_state watcher;
    pthread_cond_t watcher_call, spare_call;
    uint64_t tick;
    bool saw_offer;
};

#define NO_RUNNERS {.watcher_call = PTHREAD_COND_INITIALIZER, .spare_call = PTHREAD_COND_INITIALIZER}

pthread_mutex_t scheduler_lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct runners runners = NO_RUNNERS;

static void lock_scheduler(void)
{
    pthread_mutex_lock(&scheduler_lock);
}

static void unlock_scheduler(void)
{
    pthread_mutex_unlock(&scheduler_lock);
}

// A child of fork has no runners, and must not repeat its parent's work unasked.
static void forget_runners(void)
{
    while (runners.first_listed)
        runners_withdraw(runners.first_listed);
    runners = (struct runners)NO_RUNNERS;
    unlock_scheduler();
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(lock_scheduler, unlock_scheduler, forget_runners);
}

void wait_briefly(pthread_cond_t *condition, cl_ulong nanoseconds)
{
    cl_ulong end = als_nanoseconds() + nanoseconds;
    struct timespec deadline = {(time_t)(end / 1000000000), (long)(end % 1000000000)};
    pthread_cond_clockwait(condition, &scheduler_lock, CLOCK_MONOTONIC, &deadline);
}

static cl_command_queue find_due_queue(void)
{
    cl_command_queue queue = runners.first_listed;
    while (queue && queue->due_tick > runners.tick)
        queue = queue->next_listed;
    return queue;
}

static void watch(void)
{
    bool dozes = runners.saw_offer || runners.first_listed;
    runners.saw_offer = false;
    runners.watcher = dozes ? WATCHER_DOZING : WATCHER_ASLEEP;
    if (dozes)
        wait_briefly(&runners.watcher_call, TICK_NANOSECONDS);
    else
        pthread_cond_wait(&runners.watcher_call, &scheduler_lock);
    runners.watcher = WATCHER_AWAKE;
    runners.tick++;
}

static void become_watcher(void)
{
    if (runners.watcher != WATCHER_NONE) {
        runners.spares++;
        while (!runners.spare_is_called)
            pthread_cond_wait(&runners.spare_call, &scheduler_lock);
        runners.spare_is_called = false;
        runners.spares--;
    }
    runners.watcher = WATCHER_AWAKE;
}

static void call_watcher(bool is_urgent);

static void list_queue(cl_command_queue queue)
{
    queue->is_listed = true;
    queue->previous_listed = runners.last_listed;
    queue->next_listed = NULL;
    *(runners.last_listed ? &runners.last_listed->next_listed : &runners.first_listed) = queue;
    runners.last_listed = queue;
    // The present tick may be all but over, so wait for a whole one; but a sleeper is woken anyway.
    queue->due_tick = runners.tick + (runners.watcher == WATCHER_ASLEEP ? 0 : 2);
}

// A runner starts as the watcher, and lasts as long as the process.
static void *run(void *unused)
{
    pthread_setname_np(pthread_self(), "alsike-runner");
    lock_scheduler();
    for (;;) {
        cl_command_queue queue = find_due_queue();
        if (!queue) {
            watch();
            continue;
        }
        runners_withdraw(queue);
        runners.watcher = WATCHER_NONE;
        if (runners.first_listed)
            call_watcher(false);

        object_retain(queue);
        if (scheduler_drain(queue)) {
            list_queue(queue);
            // If there is no watcher, this thread is about to be it.
            if (runners.watcher != WATCHER_NONE)
                call_watcher(false);
        }
        // The last release may call the application.
        unlock_scheduler();
        object_release(queue);
        lock_scheduler();
        become_watcher();
    }
    return unused;
}

static bool add_runner(void)
{
    if (!als_start_thread(run, NULL))
        return false;
    runners.count++;
    runners.watcher = WATCHER_AWAKE;
    return true;
}

static void call_watcher(bool is_urgent)
{
    if (runners.watcher == WATCHER_ASLEEP || (runners.watcher == WATCHER_DOZING && is_urgent)) {
        runners.watcher = WATCHER_AWAKE;
        pthread_cond_signal(&runners.watcher_call);
    } else if (runners.watcher == WATCHER_NONE && runners.spares) {
        runners.watcher = WATCHER_AWAKE;
        runners.spare_is_called = true;
        pthread_cond_signal(&runners.spare_call);
    } else if (runners.watcher == WATCHER_NONE && runners.count < MAX_RUNNERS) {
        // If this fails, the work waits for a runner that is busy now.
        add_runner();
    }
}

bool runners_start(void)
{
    return runners.count || add_runner();
}

void runners_offer(cl_command_queue queue, bool is_urgent)
{
    if (!queue->is_listed)
        list_queue(queue);
    if (is_urgent)
        queue->due_tick = 0;
    runners.saw_offer = true;
    call_watcher(is_urgent);
}

void runners_withdraw(cl_command_queue queue)
{
    if (!queue->is_listed)
        return;
    queue->is_listed = false;
    cl_command_queue previous = queue->previous_listed, next = queue->next_listed;
    *(previous ? &previous->next_listed : &runners.first_listed) = next;
    *(next ? &next->previous_listed : &runners.last_listed) = previous;
}
