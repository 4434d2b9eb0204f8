// One implementation in a process of its own, which is stopped except while it obeys a command. So no two
// share an address space, and the spinning threads of one take no time from another.
#pragma once

#include "child.h"
#include "options.h"

enum command {
    COMMAND_DESCRIBE, // the reply's message names the platform and the device; its value is 1 for a GPU
    COMMAND_LOAD,
    COMMAND_FETCH_RESULTS,
    COMMAND_WARM_UP,
    COMMAND_TURN, // the reply's value is in seconds
};

struct worker {
    const struct options *options;
    const struct icd *icd;
    const struct plan *plan;
    struct child child;
};

// Starts the process if there is none. A failure ends it, so the next command meets a fresh one.
bool worker_obey(struct worker *worker, enum command command, struct reply *reply);
// As child_end; true if there is no process.
bool worker_end(struct worker *worker, struct reply *reply);
