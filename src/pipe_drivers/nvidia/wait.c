// CUDA either spins for a whole wait, or has every event raise an interrupt, which makes short launches
// slower. So this polls: without a pause at the start and near the time that the last wait took, and
// otherwise between naps that are short beside the time already spent.

#include "pipe_drivers/nvidia/wait.h"

#include "pipe_drivers/arithmetic.h"
#include "util/clock.h"

// In nanoseconds.
enum {
    FIRST_SPIN = 1000000,
    BRIEF_SPIN = 50000, // takes its place when a long wait is forecast
    LONG_WAIT = 2000000,
    FORECAST_MARGIN = 200000,
    LONGEST_NAP = 1000000,
};

#define NAPS_PER_WAIT 16

// 0 to spin.
static uint64_t choose_nap(uint64_t waited, uint64_t forecast)
{
    if (waited < (forecast > LONG_WAIT ? BRIEF_SPIN : FIRST_SPIN))
        return 0;
    uint64_t nap = smaller(larger(waited, forecast / 2) / NAPS_PER_WAIT, LONGEST_NAP);
    if (waited > forecast + FORECAST_MARGIN)
        return nap;
    return waited + FORECAST_MARGIN >= forecast ? 0 : smaller(nap, forecast - FORECAST_MARGIN - waited);
}

cuda_result wait_for_event(cuda_event event, uint64_t *forecast)
{
    uint64_t start = als_nanoseconds(), waited = 0;
    cuda_result result;
    while ((result = cuda.event_query(event)) == CUDA_NOT_READY) {
        waited = als_nanoseconds() - start;
        uint64_t nap = choose_nap(waited, *forecast);
        if (nap)
            nanosleep(&(struct timespec){.tv_nsec = (long)nap}, NULL);
    }
    if (waited)
        *forecast = waited;
    return result;
}
