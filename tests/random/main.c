// Runs random kernels on the device and in an interpreter, and reports any difference.
#include "edit.h"
#include "generate.h"
#include "print.h"
#include "worker.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>

static const char usage[] = "usage: random_kernels [--first SEED] [--count N]\n"
                            "       random_kernels --seed SEED [--edits LIST] [--print | --reduce]\n"
                            "\n"
                            "  --first, --count  run N seeds (default: 100 from 0)\n"
                            "  --seed            run one\n"
                            "  --print           only print its kernel\n"
                            "  --reduce          shrink it for as long as it fails in the same way\n"
                            "  --edits           first repeat the steps that --reduce listed\n";

static const char *const outcome_texts[] = {
    [AGREED] = "agrees with the reference",
    [DIFFERED] = "gives a wrong result",
    [NOT_BUILT] = "does not build",
    [NOT_RUN] = "does not run",
    [CRASHED] = "crashes",
    [HUNG] = "hangs",
};

static struct test_case test;

static void print_case(const char *verdict)
{
    printf("// Seed %" PRIu64 " %s with ", test.seed, verdict);
    print_configuration(stdout, test.seed);
    putchar('\n');
    print_source(stdout, &test);
    putchar('\n');
}

static int run_range(uint64_t first, uint64_t count)
{
    uint64_t failures = 0;
    for (uint64_t seed = first, end = first + count; seed < end;) {
        uint64_t batch = SEEDS_PER_CONFIGURATION - seed % SEEDS_PER_CONFIGURATION;
        enum outcome outcome;
        seed += run_seeds(seed, (unsigned)(batch < end - seed ? batch : end - seed), &outcome);
        if (outcome != AGREED) {
            struct reference reference;
            generate_case(seed++, &test, &reference);
            release_reference(&reference);
            print_case(outcome_texts[outcome]);
            failures++;
        }
    }
    printf("%" PRIu64 " passed, %" PRIu64 " failed\n", count - failures, failures);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

// An edit may make the kernel undefined, which counts as agreeing.
static enum outcome judge(bool quietly)
{
    struct reference reference;
    enum outcome outcome =
        run_reference(&test, &reference) ? run_one_case(&test, &reference, quietly) : AGREED;
    release_reference(&reference);
    return outcome;
}

static void reduce(enum outcome outcome, const char *earlier_edits)
{
    printf("// To run this again: --seed %" PRIu64 " --edits %s", test.seed, earlier_edits);
    const char *separator = *earlier_edits ? "," : "";
    for (int round = 0; round < 2; round++) {
        struct edit edit;
        for (unsigned number = 0; apply_edit(&test, number, &edit);) {
            if (judge(true) == outcome) {
                printf("%s%u", separator, number);
                separator = ",";
            } else {
                undo_edit(&edit);
                number++;
            }
        }
    }
    putchar('\n');
}

static bool replay(const char *edits)
{
    for (char *end; *edits; edits = end + (*end == ',')) {
        struct edit edit;
        unsigned number = (unsigned)strtoul(edits, &end, 10);
        if (end == edits || !apply_edit(&test, number, &edit))
            return false;
    }
    struct reference reference;
    bool defined = run_reference(&test, &reference);
    release_reference(&reference);
    return defined;
}

static int run_seed(uint64_t seed, const char *edits, int action)
{
    struct reference reference;
    generate_case(seed, &test, &reference);
    release_reference(&reference);
    if (!replay(edits)) {
        fputs("random_kernels: those edits do not fit this seed\n", stderr);
        return EXIT_FAILURE;
    }
    if (action == 'p') {
        print_case("runs");
        return EXIT_SUCCESS;
    }
    enum outcome outcome = judge(action == 'r');
    if (action == 'r' && outcome != AGREED) {
        reduce(outcome, edits);
        judge(false);
    }
    print_case(outcome_texts[outcome]);
    return outcome == AGREED ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool read_number(const char *text, uint64_t *number)
{
    char *end;
    *number = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end;
}

int main(int argument_count, char **arguments)
{
    static const struct option options[] = {
        {"first", required_argument, NULL, 'f'},
        {"count", required_argument, NULL, 'c'},
        {"seed", required_argument, NULL, 's'},
        {"edits", required_argument, NULL, 'e'},
        {"print", no_argument, NULL, 'p'},
        {"reduce", no_argument, NULL, 'r'},
        {0},
    };
    uint64_t first = 0, count = 100;
    const char *edits = "";
    bool single = false, understood = true;
    int action = 0;
    for (int option; (option = getopt_long(argument_count, arguments, "", options, NULL)) != -1;) {
        single |= option == 's';
        if (option == 'f' || option == 's' || option == 'c')
            understood &= read_number(optarg, option == 'c' ? &count : &first);
        else if (option == 'e')
            edits = optarg;
        else if (option == 'p' || option == 'r')
            action = option;
        else
            understood = false;
    }
    if (!understood || optind < argument_count || (!single && (action || *edits))) {
        fputs(usage, stderr);
        return EXIT_FAILURE;
    }
    return single ? run_seed(first, edits, action) : run_range(first, count);
}
