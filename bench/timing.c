#include "timing.h"

#include "clock.h"
#include "descendants.h"

#include <math.h>
#include <unistd.h>

static const double turn_seconds = 0.03;
static const double least_gain = 0.05;
// How long to wait for a driver that never settles.
static const double patience_seconds = 10;

static bool best_of_window(struct runner *runner, double window_seconds, int least_runs, double *best)
{
    double end = seconds_now() + window_seconds;
    *best = INFINITY;
    for (int runs = 0; runs < least_runs || seconds_now() < end; runs++) {
        double seconds;
        if (!runner_time(runner, &seconds))
            return false;
        *best = fmin(*best, seconds);
    }
    return true;
}

bool warm_up(struct runner *runner, double window_seconds)
{
    double best = INFINITY, deadline = seconds_now() + window_seconds + patience_seconds;
    struct activity before = descendants_activity();
    for (bool settled = window_seconds == 0; !settled && seconds_now() < deadline;) {
        double latest;
        if (!best_of_window(runner, window_seconds, 1, &latest))
            return false;
        struct activity after = descendants_activity();
        settled = latest > best * (1 - least_gain) && !after.running && after.ticks == before.ticks;
        best = fmin(best, latest);
        before = after;
    }
    return true;
}

bool take_turn(struct runner *runner, double *seconds)
{
    // The first run finds the threads asleep and the caches full of another's data.
    return best_of_window(runner, turn_seconds, 2, seconds);
}

void wait_for_quiet(void)
{
    double deadline = seconds_now() + patience_seconds;
    while (descendants_activity().running && seconds_now() < deadline)
        usleep(10000);
}
