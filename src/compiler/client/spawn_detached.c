#include "compiler/client/spawn_detached.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#define INTERMEDIATE_STACK_BYTES ((size_t)128 * 1024)

// clone by its other name in the C library. ThreadSanitizer wraps the usual one, takes the call for a fork,
// and so corrupts the state that the two processes share.
int unwrapped_clone(int (*function)(void *), void *stack, int flags, void *argument, ...) __asm__("__clone");

struct spawning {
    char *arguments[3];
    char **environment;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
};

// What is preloaded into the application (another LLVM, a tracer) is not meant for the compiler, and a
// set-user-ID application's environment is not to be trusted at all.
static char **filter_environment(void)
{
    static const char preload[] = "LD_PRELOAD=";
    char **inherited = getauxval(AT_SECURE) ? NULL : environ;
    size_t count = 0;
    while (inherited && inherited[count])
        count++;
    char **filtered = (char **)calloc(count + 1, sizeof *filtered);
    for (size_t i = 0, kept = 0; filtered && i < count && inherited[i]; i++)
        if (strncmp(inherited[i], preload, sizeof preload - 1) != 0)
            filtered[kept++] = inherited[i];
    return filtered;
}

static int describe_start(struct spawning *spawning, int channel)
{
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&spawning->attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&spawning->attributes, &signals);
    posix_spawnattr_setflags(&spawning->attributes,
                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++) {
        int error = posix_spawn_file_actions_adddup2(&spawning->actions, channel, standard);
        if (error)
            return error;
    }
    return posix_spawn_file_actions_addclosefrom_np(&spawning->actions, STDERR_FILENO + 1);
}

// Runs in the application's memory while the calling thread is suspended. Its end orphans the program.
static int be_intermediate(void *argument)
{
    struct spawning *spawning = argument;
    pid_t program;
    return posix_spawn(&program, spawning->arguments[0], &spawning->actions, &spawning->attributes,
                       spawning->arguments, spawning->environment);
}

static int run_intermediate(struct spawning *spawning, char *stack_end)
{
    // No handler of the application's may run in the intermediate process.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);

    // A child without an exit signal is hidden from the application's own calls to wait. QEMU and Valgrind
    // make no such children.
    int flags = CLONE_VM | CLONE_VFORK;
    pid_t intermediate = unwrapped_clone(be_intermediate, stack_end, flags, spawning);
    if (intermediate < 0 && errno == EINVAL)
        intermediate = unwrapped_clone(be_intermediate, stack_end, flags | SIGCHLD, spawning);
    int error = intermediate < 0 ? errno : 0;
    int status;
    if (!error && waitpid(intermediate, &status, __WALL) == intermediate && WIFEXITED(status))
        error = WEXITSTATUS(status);

    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

int spawn_detached(const char *path, const char *argument, int channel)
{
    struct spawning spawning = {
        .arguments = {(char *)path, (char *)argument},
        .environment = filter_environment(),
    };
    char *stack = malloc(INTERMEDIATE_STACK_BYTES);
    posix_spawn_file_actions_init(&spawning.actions);
    posix_spawnattr_init(&spawning.attributes);

    int error = stack && spawning.environment ? describe_start(&spawning, channel) : ENOMEM;
    if (!error)
        error = run_intermediate(&spawning, stack + INTERMEDIATE_STACK_BYTES);

    posix_spawnattr_destroy(&spawning.attributes);
    posix_spawn_file_actions_destroy(&spawning.actions);
    free(stack);
    free((void *)spawning.environment);
    return error;
}
