#include "compiler/server/crash_trace.h"

#include <execinfo.h>
#include <signal.h>
#include <unistd.h>

#define MOST_FRAMES 32

static void print_trace(int signal)
{
    void *frames[MOST_FRAMES];
    backtrace_symbols_fd(frames, backtrace(frames, MOST_FRAMES), STDERR_FILENO);
    raise(signal);
}

void install_crash_trace(void)
{
    // The first call loads the unwinder, which is not safe in a handler.
    void *frame;
    backtrace(&frame, 1);

    // Deeply nested source ends in a stack overflow.
    static char stack[128 * 1024];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);

    static const int signals[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};
    struct sigaction action = {.sa_handler = print_trace, .sa_flags = SA_ONSTACK | SA_RESETHAND};
    for (size_t i = 0; i < sizeof signals / sizeof signals[0]; i++)
        sigaction(signals[i], &action, NULL);
}
