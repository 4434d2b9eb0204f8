#include "child.h"

#include "clock.h"

#include <err.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    REPLY_SECONDS = 120,
    EXIT_SECONDS = 30
};

bool child_fork(struct child *child, const char *icd_path)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        err(EXIT_FAILURE, "cannot make a socket");
    fflush(NULL);
    pid_t id = fork();
    if (id < 0)
        err(EXIT_FAILURE, "cannot start a process");
    if (id > 0) {
        close(ends[1]);
        *child = (struct child){id, ends[0]};
        return false;
    }

    // A stopped child would not notice that its socket closed.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(ends[1], STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    close(ends[0]);
    close(ends[1]);
    setenv("OCL_ICD_VENDORS", icd_path, 1);
    unsetenv("OCL_ICD_FILENAMES");
    return true;
}

void child_reply(const struct reply *reply)
{
    if (send(STDIN_FILENO, reply, sizeof *reply, MSG_NOSIGNAL) < 0)
        err(EXIT_FAILURE, "cannot reply");
}

bool child_end(struct child *child, struct reply *reply)
{
    // Closing alone would not do: children forked later hold copies of this end.
    shutdown(child->socket, SHUT_RDWR);
    close(child->socket);
    kill(child->id, SIGCONT);

    int status = 0;
    double deadline = seconds_now() + EXIT_SECONDS;
    while (waitpid(child->id, &status, WNOHANG) == 0) {
        if (seconds_now() > deadline)
            kill(child->id, SIGKILL);
        usleep(2000);
    }
    child->id = 0;

    if (WIFSIGNALED(status))
        snprintf(reply->message, sizeof reply->message, "the process died: %s", strsignal(WTERMSIG(status)));
    else if (status != 0)
        snprintf(reply->message, sizeof reply->message, "the process ended with status %d",
                 WEXITSTATUS(status));
    return status == 0;
}

void child_receive(struct child *child, struct reply *reply)
{
    // A process that the driver started may keep the socket open after the child has died.
    siginfo_t ended = {0};
    struct pollfd ready = {.fd = child->socket, .events = POLLIN};
    int waited = 0;
    while (!ended.si_pid && waited < REPLY_SECONDS && poll(&ready, 1, 1000) <= 0) {
        waitid(P_PID, child->id, &ended, WEXITED | WNOHANG | WNOWAIT);
        waited++;
    }
    if (recv(child->socket, reply, sizeof *reply, MSG_DONTWAIT) == sizeof *reply)
        return;

    *reply = (struct reply){.message = "the process ended without an answer"};
    if (waited == REPLY_SECONDS)
        kill(child->id, SIGKILL);
    child_end(child, reply);
    if (waited == REPLY_SECONDS)
        snprintf(reply->message, sizeof reply->message, "no answer in %d seconds", REPLY_SECONDS);
}
