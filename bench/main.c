// Races OpenCL implementations on ordinary kernels. docs/performance.md describes the method.
#include "latency.h"
#include "race.h"

#include <stdio.h>
#include <stdlib.h>

static void list_cases(const struct options *options)
{
    for (size_t i = 0; case_at(i); i++) {
        if (options_select(options, case_at(i)))
            printf("%-16s%s\n", case_at(i)->name, case_at(i)->kind);
    }
}

static void race_cases(struct race *race)
{
    for (size_t i = 0; case_at(i); i++) {
        const struct bench_case *bench_case = case_at(i);
        if (!options_select(race->options, bench_case))
            continue;
        double scale = race->options->scale * (race->has_gpu_sizes ? gpu_scale(bench_case) : 1);
        plan_reset(race->plan, bench_case->name, scale);
        bench_case->prepare(race->plan);
        race_plan(race, bench_case->name, 1e3);
    }
}

int main(int argc, char **argv)
{
    struct options options;
    struct race race;
    options_parse(&options, argc, argv);
    switch (options.mode) {
    case MODE_LIST:
        list_cases(&options);
        return EXIT_SUCCESS;
    case MODE_FIRST_RESULT:
        return compute_first_result(&options);
    case MODE_RACE:
        race_begin(&race, &options, "case (ms)");
        race_cases(&race);
        table_print_means(&race.table);
        break;
    case MODE_CHECK:
        race_begin(&race, &options, "case");
        race_cases(&race);
        break;
    case MODE_LATENCY:
        race_begin(&race, &options, "measure");
        race_latencies(&race);
        break;
    }
    return race_end(&race) ? EXIT_SUCCESS : EXIT_FAILURE;
}
