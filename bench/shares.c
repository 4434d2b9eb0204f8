#include "shares.h"

#include <err.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const double least_shared_scale = 4;

static pid_t children[MAX_SHARES];
static int share_count;

struct share begin_shares(const struct plan *plan, size_t count)
{
    cpu_set_t processors;
    bool is_worthwhile =
        plan->scale >= least_shared_scale && sched_getaffinity(0, sizeof processors, &processors) == 0;
    share_count = !is_worthwhile                        ? 1
                  : CPU_COUNT(&processors) < MAX_SHARES ? CPU_COUNT(&processors)
                                                        : MAX_SHARES;
    int number = share_count - 1;
    for (; number > 0 && (children[number] = fork()) != 0; number--) {
        if (children[number] < 0)
            err(EXIT_FAILURE, "cannot start a process");
    }
    return (struct share){count * number / share_count, count * (number + 1) / share_count, number, true};
}

void end_shares(struct share *share)
{
    if (share->number > 0)
        _exit(EXIT_SUCCESS);
    for (int number = 1; number < share_count; number++) {
        int status;
        if (TEMP_FAILURE_RETRY(waitpid(children[number], &status, 0)) < 0 || status != 0)
            errx(EXIT_FAILURE, "a process that computed part of a reference failed");
    }
    share->is_running = false;
}
