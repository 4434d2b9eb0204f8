#include "worker.h"

#include "descendants.h"
#include "timing.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static bool execute(const struct worker *worker, struct runner *runner, enum command command, double *value)
{
    switch (command) {
    case COMMAND_DESCRIBE:
        *value = runner_is_gpu(runner);
        return runner_describe(runner);
    case COMMAND_LOAD:
        return runner_load(runner, worker->plan);
    case COMMAND_FETCH_RESULTS:
        return runner_fetch_results(runner);
    case COMMAND_WARM_UP:
        return warm_up(runner, worker->options->warm_up_seconds);
    case COMMAND_TURN:
        break;
    }
    return take_turn(runner, value);
}

static _Noreturn void serve(const struct worker *worker)
{
    descendants_adopt();
    struct runner runner;
    bool opened = runner_open(&runner, worker->options->device_type);
    for (enum command command;
         TEMP_FAILURE_RETRY(read(STDIN_FILENO, &command, sizeof command)) == sizeof command;) {
        struct reply reply = {0};
        reply.ok = opened && execute(worker, &runner, command, &reply.value);
        memcpy(reply.message, runner.message, sizeof reply.message);
        if (worker->options->mode != MODE_CHECK)
            wait_for_quiet();
        child_reply(&reply);
    }
    runner_close(&runner);
    exit(EXIT_SUCCESS);
}

bool worker_obey(struct worker *worker, enum command command, struct reply *reply)
{
    struct child *child = &worker->child;
    if (!child->id && child_fork(child, worker->icd->path))
        serve(worker);

    kill(child->id, SIGCONT);
    // If this fails the process is gone, which the receiving reports.
    send(child->socket, &command, sizeof command, MSG_NOSIGNAL);
    child_receive(child, reply);
    if (!reply->ok) {
        struct reply ending;
        worker_end(worker, &ending);
        return false;
    }

    siginfo_t stopped;
    kill(child->id, SIGSTOP);
    waitid(P_PID, child->id, &stopped, WSTOPPED | WEXITED | WNOWAIT);
    return true;
}

bool worker_end(struct worker *worker, struct reply *reply)
{
    return !worker->child.id || child_end(&worker->child, reply);
}
