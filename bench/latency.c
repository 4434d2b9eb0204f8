#include "latency.h"

#include "clock.h"
#include "descendants.h"
#include "verify.h"

#include <err.h>
#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void race_launches(struct race *race, const char *name, unsigned repeats, bool finish_each)
{
    enum {
        ITEMS = 64
    };
    struct plan *plan = race->plan;
    plan_reset(plan, "increment", 1);
    plan->repeats = repeats;
    plan->finish_each = finish_each;
    uint32_t *counters = expect_words(plan, ITEMS);
    plan_initial(plan, counters);
    for (int i = 0; i < ITEMS; i++)
        counters[i] = repeats;
    LAUNCH("increment", {ITEMS}, {ITEMS}, {BUFFER(counters)});
    race_plan(race, name, 1e6);
}

static void race_transfers(struct race *race)
{
    enum {
        KIB = 1 << 10,
        MIB = 1 << 20
    };
    static const struct {
        const char *name;
        int size;
        struct transfer transfer;
    } rows[] = {
        {"write 4 KiB (us)", 4 * KIB, {TRANSFER_WRITE}},
        {"read 4 KiB (us)", 4 * KIB, {TRANSFER_READ}},
        {"write 1 MiB (us)", MIB, {TRANSFER_WRITE}},
        {"read 1 MiB (us)", MIB, {TRANSFER_READ}},
        {"write 64 MiB (us)", 64 * MIB, {TRANSFER_WRITE}},
        {"read 64 MiB (us)", 64 * MIB, {TRANSFER_READ}},
        {"write 64 MiB, pinned (us)", 64 * MIB, {TRANSFER_WRITE, true}},
        {"read 64 MiB, pinned (us)", 64 * MIB, {TRANSFER_READ, true}},
    };
    struct plan *plan = race->plan;
    for (size_t i = 0; i < sizeof rows / sizeof rows[0]; i++) {
        plan_reset(plan, "transfer", 1);
        plan->transfer = rows[i].transfer;
        plan->repeats = rows[i].size > MIB ? 1 : 50;
        plan->finish_each = true;
        uint32_t *words = expect_words(plan, rows[i].size / sizeof *words);
        for (size_t j = 0; j < rows[i].size / sizeof *words; j++)
            words[j] = random_word(plan);
        if (plan->transfer.direction == TRANSFER_READ)
            memcpy(plan_initial(plan, words), words, rows[i].size);
        race_plan(race, rows[i].name, 1e6);
    }
}

// In MiB, of this process or of the largest child that it has waited for.
static double peak_memory(int who)
{
    struct rusage usage;
    getrusage(who, &usage);
    return (double)usage.ru_maxrss / 1024;
}

int compute_first_result(const struct options *options)
{
    size_t index = 0;
    while (strcmp(case_at(index)->name, "black_scholes") != 0)
        index++;
    struct plan *plan = plan_create();
    plan_reset(plan, case_at(index)->name, 0.001);
    case_at(index)->prepare(plan);

    struct runner runner;
    struct reply reply = {0};
    reply.ok = runner_open(&runner, options->device_type) && runner_load(&runner, plan) &&
               runner_fetch_results(&runner) && verify(plan, runner.message, sizeof runner.message);
    reply.value = peak_memory(RUSAGE_SELF) + peak_memory(RUSAGE_CHILDREN);
    memcpy(reply.message, runner.message, sizeof reply.message);
    child_reply(&reply);
    runner_close(&runner);
    plan_destroy(plan);
    return EXIT_SUCCESS;
}

// Waits for the processes that outlived the application, such as a compiler, and returns the peak of the
// largest.
static double peak_of_orphans(void)
{
    double peak = 0, deadline = seconds_now() + 5;
    struct rusage usage;
    for (pid_t id; (id = wait4(-1, NULL, WNOHANG, &usage)) >= 0 && seconds_now() < deadline;) {
        if (id > 0)
            peak = fmax(peak, (double)usage.ru_maxrss / 1024);
        else
            usleep(2000);
    }
    return peak;
}

// The reply's value is the peak memory.
static bool time_start_up(const struct worker *worker, const char *cache, double *seconds,
                          struct reply *reply)
{
    struct child child;
    double start = seconds_now();
    if (child_fork(&child, worker->icd->path)) {
        setenv("XDG_CACHE_HOME", cache, 1);
        setenv("CUDA_CACHE_PATH", cache, 1);
        unsetenv("POCL_CACHE_DIR");
        unsetenv("MESA_SHADER_CACHE_DIR");
        execl("/proc/self/exe", "alsike-bench", "--first-result", "--device",
              device_type_name(worker->options->device_type), NULL);
        err(EXIT_FAILURE, "cannot run this program again");
    }
    child_receive(&child, reply);
    *seconds = seconds_now() - start;
    bool ended_well = child.id && child_end(&child, reply);
    reply->value += peak_of_orphans();
    return reply->ok && ended_well;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

enum {
    COLD_TIME,
    WARM_TIME,
    COLD_MEMORY,
    WARM_MEMORY,
    MEASURES
};

// Starts twice with one new cache folder: the first start fills it for the second.
static bool measure_start_ups(const struct worker *worker, double values[MEASURES], struct reply *reply)
{
    char cache[PATH_MAX];
    const char *temporary = getenv("TMPDIR");
    snprintf(cache, sizeof cache, "%s/alsike-bench-XXXXXX",
             temporary && *temporary == '/' ? temporary : "/tmp");
    if (!mkdtemp(cache))
        err(EXIT_FAILURE, "cannot make %s", cache);

    bool ok = true;
    for (int warm = 0; ok && warm < 2; warm++) {
        double seconds;
        ok = time_start_up(worker, cache, &seconds, reply);
        values[COLD_TIME + warm] = seconds * 1e3;
        values[COLD_MEMORY + warm] = reply->value;
    }
    nftw(cache, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return ok;
}

static void race_start_ups(struct race *race)
{
    const struct options *options = race->options;
    struct row rows[MEASURES] = {
        [COLD_TIME] = {"first result, cold (ms)"},
        [WARM_TIME] = {"first result, warm (ms)"},
        [COLD_MEMORY] = {"peak memory, cold (MiB)"},
        [WARM_MEMORY] = {"peak memory, warm (MiB)"},
    };
    static double samples[MAX_CONTENDERS][MEASURES][MAX_ROUNDS];
    for (int round = 0; round < options->rounds; round++) {
        for (size_t i = 0; i < race->worker_count; i++) {
            double values[MEASURES] = {0};
            struct reply reply;
            if (rows[0].scores[i].outcome == OUTCOME_RIGHT &&
                !measure_start_ups(&race->workers[i], values, &reply))
                race_fault(race, &rows[0], i, OUTCOME_FAILED, reply.message);
            for (int measure = 0; measure < MEASURES; measure++)
                samples[i][measure][round] = values[measure];
        }
    }

    for (int measure = 0; measure < MEASURES; measure++) {
        for (size_t i = 0; i < race->worker_count; i++) {
            double value = summarize(samples[i][measure], options->rounds, options->best);
            rows[measure].scores[i] = (struct score){rows[0].scores[i].outcome, value};
        }
        table_add(&race->table, &rows[measure]);
    }
}

void race_latencies(struct race *race)
{
    race_launches(race, "enqueue and finish (us)", 200, true);
    race_launches(race, "launch in a batch (us)", 2000, false);
    race_transfers(race);

    // From here on, every child of this process is an orphan of the application being measured.
    race_end_workers(race);
    descendants_adopt();
    race_start_ups(race);
}
