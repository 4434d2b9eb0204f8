#include "util/thread.h"

#include <signal.h>

bool als_start_joinable_thread(pthread_t *thread, void *(*run)(void *data), void *data)
{
    sigset_t blocked;
    sigset_t outer;
    sigfillset(&blocked);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    for (size_t i = 0; i < sizeof faults / sizeof faults[0]; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &outer);
    bool started = pthread_create(thread, NULL, run, data) == 0;
    pthread_sigmask(SIG_SETMASK, &outer, NULL);
    return started;
}

bool als_start_thread(void *(*run)(void *data), void *data)
{
    pthread_t thread;
    bool started = als_start_joinable_thread(&thread, run, data);
    if (started)
        pthread_detach(thread);
    return started;
}
