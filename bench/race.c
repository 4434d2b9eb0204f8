#include "race.h"

#include "verify.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

void race_begin(struct race *race, const struct options *options, const char *title)
{
    *race = (struct race){.options = options, .plan = plan_create()};
    const char *labels[MAX_CONTENDERS];
    for (size_t i = 0; i < options->icd_count; i++) {
        const struct icd *icd = &options->icds[i];
        struct worker *worker = &race->workers[race->worker_count];
        *worker = (struct worker){options, icd, race->plan};
        struct reply reply;
        if (worker_obey(worker, COMMAND_DESCRIBE, &reply)) {
            printf("%s%s: %s\n", options->markdown ? "- " : "", icd->label, reply.message);
            race->has_gpu_sizes |= i == 0 && reply.value != 0 && options->mode == MODE_RACE;
            labels[race->worker_count++] = icd->label;
        } else if (icd->named) {
            errx(EXIT_FAILURE, "%s: %s", icd->path, reply.message);
        } else {
            warnx("leaving out %s: %s", icd->path, reply.message);
        }
    }

    if (options->mode != MODE_CHECK) {
        printf("\nThe %s of %d rounds", options->best ? "best" : "median", options->rounds);
        if (options->mode == MODE_RACE)
            printf(", at scale %g%s", options->scale, race->has_gpu_sizes ? " of the sizes for GPUs" : "");
        if (race->worker_count > 1)
            printf(". A ratio above 1 is in favour of %s", options->icds[0].label);
        puts(".");
    }
    puts("");
    table_begin(&race->table, options, title, labels, race->worker_count);
}

void race_fault(struct race *race, struct row *row, size_t contender, enum outcome outcome,
                const char *reason)
{
    warnx("%s on %s: %s", row->name, race->workers[contender].icd->label, reason);
    row->scores[contender].outcome = outcome;
    race->subject_failed |= contender == 0;
}

// A contender that has gone wrong or failed in this row gets no more commands.
static bool command(struct race *race, struct row *row, size_t contender, enum command what, double *value)
{
    if (row->scores[contender].outcome != OUTCOME_RIGHT)
        return false;
    struct reply reply;
    if (!worker_obey(&race->workers[contender], what, &reply))
        race_fault(race, row, contender, OUTCOME_FAILED, reply.message);
    if (value)
        *value = reply.value;
    return reply.ok;
}

static void check_results(struct race *race, struct row *row, size_t contender)
{
    char reason[256];
    if (command(race, row, contender, COMMAND_FETCH_RESULTS, NULL) &&
        !verify(race->plan, reason, sizeof reason))
        race_fault(race, row, contender, OUTCOME_WRONG, reason);
}

static void time_in_turns(struct race *race, struct row *row, double units_per_second)
{
    const struct options *options = race->options;
    for (size_t i = 0; i < race->worker_count; i++)
        command(race, row, i, COMMAND_WARM_UP, NULL);

    double turns[MAX_CONTENDERS][MAX_ROUNDS];
    for (int round = 0; round < options->rounds; round++) {
        for (size_t i = 0; i < race->worker_count; i++)
            command(race, row, i, COMMAND_TURN, &turns[i][round]);
    }
    for (size_t i = 0; i < race->worker_count; i++) {
        if (row->scores[i].outcome == OUTCOME_RIGHT)
            row->scores[i].value = summarize(turns[i], options->rounds, options->best) * units_per_second;
    }
}

void race_plan(struct race *race, const char *name, double units_per_second)
{
    struct row row = {name};
    for (size_t i = 0; i < race->worker_count; i++) {
        command(race, &row, i, COMMAND_LOAD, NULL);
        check_results(race, &row, i);
    }
    if (race->options->mode != MODE_CHECK)
        time_in_turns(race, &row, units_per_second);
    // A driver may run other code now than it did the first time.
    for (size_t i = 0; i < race->worker_count; i++)
        check_results(race, &row, i);
    table_add(&race->table, &row);
}

void race_end_workers(struct race *race)
{
    for (size_t i = 0; i < race->worker_count; i++) {
        struct reply reply;
        if (!worker_end(&race->workers[i], &reply)) {
            warnx("%s at exit: %s", race->workers[i].icd->label, reply.message);
            race->subject_failed |= i == 0;
        }
    }
}

bool race_end(struct race *race)
{
    race_end_workers(race);
    plan_destroy(race->plan);
    return !race->subject_failed;
}
