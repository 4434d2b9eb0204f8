// A process that sees one implementation only, and answers over a socket.
#pragma once

#include "runner.h"

#include <sys/types.h>

struct child {
    pid_t id; // 0 if there is none
    int socket;
};

struct reply {
    bool ok;
    double value;
    char message[MESSAGE_SIZE];
};

// Forks, and returns true in the child. There the socket is the standard input, and the standard output goes
// to standard error, so that no driver prints into the table.
bool child_fork(struct child *child, const char *icd_path);
// In the child.
void child_reply(const struct reply *reply);

// If the child dies or hangs, this ends it and says so in a failed reply.
void child_receive(struct child *child, struct reply *reply);
// Hangs up and waits for the child to end. Returns whether it ended well, and otherwise says how in `reply`.
bool child_end(struct child *child, struct reply *reply);
