// What an implementation costs apart from its kernels: launches, start-up and memory.
#pragma once

#include "race.h"

void race_latencies(struct race *race);
// The body of the process whose start-up is timed: builds and runs one small case. Returns its exit status.
int compute_first_result(const struct options *options);
