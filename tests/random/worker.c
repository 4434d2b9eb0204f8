#include "worker.h"

#include "chance.h"
#include "generate.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define CASE_PROCESSOR_SECONDS 5
#define CASE_CLOCK_SECONDS 300

struct setting {
    const char *name, *value;
};

enum {
    SETTING_COUNT = 5
};

struct configuration {
    struct setting settings[SETTING_COUNT];
};

struct progress {
    unsigned agreed;
    enum outcome outcome;
};

// A feature level above the processor's gives the processor's.
static struct configuration configuration_of(uint64_t seed)
{
    static const char *const features[] = {"avx512", "avx512", "avx512", "avx2",
                                           "avx2",   "avx2",   "sse4.2", "sse2"};
    static const char *const numbers[] = {[0] = "0", [1] = "1",   [2] = "2",  [4] = "4",
                                          [8] = "8", [16] = "16", [32] = "32"};
    static const unsigned widths[] = {0, 0, 0, 0, 0, 1, 2, 4, 4, 8, 8, 8, 16, 16, 16, 32};
    static const unsigned row_counts[] = {0, 0, 0, 1, 1, 2, 2, 4};
    uint64_t bits = scramble(~(seed / SEEDS_PER_CONFIGURATION));
    unsigned level = bits % 8, width = widths[(bits >> 8) % 16], rows = row_counts[(bits >> 16) % 8];
    // Many registers to a value take several times as long to compile.
    unsigned most_lanes = features[level][0] == 'a' ? 32 : 16;
    while (width * (rows ? rows : 1) > most_lanes)
        width /= 2;
    // The driver searches only where nothing is forced.
    bool searches = (bits >> 32) % 6 == 0;
    if (searches)
        width = rows = 0;
    struct configuration configuration = {{
        {"ALSIKE_CPU_FEATURES", features[level]},
        {"ALSIKE_CPU_WIDTH", numbers[width]},
        {"ALSIKE_CPU_ROWS", numbers[rows]},
        {"ALSIKE_CPU_SPECIALISE", searches || (bits >> 24) % 3 ? "1" : "0"},
        {"ALSIKE_CPU_TUNE", searches ? "2" : "0"},
    }};
    for (int i = 0; i < SETTING_COUNT; i++) {
        const char *given = getenv(configuration.settings[i].name);
        if (given)
            configuration.settings[i].value = given;
    }
    return configuration;
}

void print_configuration(FILE *file, uint64_t seed)
{
    struct configuration configuration = configuration_of(seed);
    for (int i = 0; i < SETTING_COUNT; i++)
        fprintf(file, "%s%s=%s", i ? " " : "", configuration.settings[i].name,
                configuration.settings[i].value);
}

static void configure(uint64_t seed, bool quietly)
{
    struct configuration configuration = configuration_of(seed);
    for (int i = 0; i < SETTING_COUNT; i++)
        setenv(configuration.settings[i].name, configuration.settings[i].value, false);
    setenv("ALSIKE_CACHE_MB", "0", false);
    setenv("ALSIKE_MAX_BUILD_SECONDS", "120", false);
    // This is what says why a launch failed.
    setenv("ALSIKE_DEBUG", "api", false);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    int nowhere = quietly ? open("/dev/null", O_WRONLY) : -1;
    if (nowhere >= 0) {
        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
        close(nowhere);
    }
}

static void attempt(const struct test_case *test, struct reference *reference, struct progress *progress)
{
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = CASE_PROCESSOR_SECONDS}, NULL);
    alarm(CASE_CLOCK_SECONDS);
    progress->outcome = run_on_device(test, reference, stdout);
    progress->agreed += progress->outcome == AGREED;
    fflush(stdout);
}

// Runs the given case, or if there is none generates `count`.
static struct progress run_child(uint64_t seed, unsigned count, const struct test_case *given,
                                 struct reference *reference, bool quietly)
{
    struct progress *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    fflush(stdout);
    pid_t child = shared == MAP_FAILED ? -1 : fork();
    if (child == 0) {
        configure(seed, quietly);
        if (given)
            attempt(given, reference, shared);
        for (unsigned i = 0; !given && i < count && shared->outcome == AGREED; i++) {
            static struct test_case test;
            struct reference results;
            generate_case(seed + i, &test, &results);
            attempt(&test, &results, shared);
            release_reference(&results);
        }
        _Exit(EXIT_SUCCESS);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        perror("cannot run a child process");
        exit(EXIT_FAILURE);
    }
    struct progress progress = *shared;
    munmap(shared, sizeof *shared);
    if (WIFSIGNALED(status) && (WTERMSIG(status) == SIGPROF || WTERMSIG(status) == SIGALRM))
        progress.outcome = HUNG;
    else if (status || (progress.outcome == AGREED && progress.agreed < count))
        progress.outcome = CRASHED;
    return progress;
}

unsigned run_seeds(uint64_t first, unsigned count, enum outcome *outcome)
{
    struct progress progress = run_child(first, count, NULL, NULL, false);
    *outcome = progress.outcome;
    return progress.agreed;
}

enum outcome run_one_case(const struct test_case *test, struct reference *reference, bool quietly)
{
    return run_child(test->seed, 1, test, reference, quietly).outcome;
}
