// Lets the implementations take turns at a plan.
#pragma once

#include "table.h"
#include "worker.h"

struct race {
    const struct options *options;
    struct plan *plan;
    struct worker workers[MAX_CONTENDERS];
    size_t worker_count;
    struct table table;
    bool has_gpu_sizes;
    bool subject_failed;
};

// Starts the workers, and prints what they are and the head of the table. An installed peer that does not
// load is left out; any other such implementation ends the program.
void race_begin(struct race *race, const struct options *options, const char *title);
// Checks the plan's results, times it unless only a check was asked for, checks them again, and prints the
// row. Times are multiplied by `units_per_second`.
void race_plan(struct race *race, const char *name, double units_per_second);
// Records an outcome other than right, and gives the reason on standard error.
void race_fault(struct race *race, struct row *row, size_t contender, enum outcome outcome,
                const char *reason);
void race_end_workers(struct race *race);
// Returns whether the subject got everything right.
bool race_end(struct race *race);
