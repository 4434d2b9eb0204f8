#include "util/thread.h"

#include <pthread.h>
#include <signal.h>

bool als_start_thread(void *(*run)(void *data), void *data)
{
    sigset_t blocked;
    sigset_t outer;
    sigfillset(&blocked);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    for (size_t i = 0; i < sizeof faults / sizeof faults[0]; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &outer);
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, run, data) == 0;
    pthread_sigmask(SIG_SETMASK, &outer, NULL);
    if (started)
        pthread_detach(thread);
    return started;
}
