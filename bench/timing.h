// How runs of a loaded plan become a time. These fail as the runner does.
#pragma once

#include "runner.h"

// Runs until a window of `window_seconds` brings no gain in speed and no work in the driver's other
// processes.
bool warm_up(struct runner *runner, double window_seconds);
// Gives the best of a short burst of runs.
bool take_turn(struct runner *runner, double *seconds);
// Waits until no process that the driver started is running, so that none disturbs another's turn.
void wait_for_quiet(void);
