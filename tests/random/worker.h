// Runs cases in child processes: the driver reads its settings once, and a wrong kernel may crash or hang.
#pragma once

#include "device_run.h"

// This many seeds in a row share a configuration, and so a process.
#define SEEDS_PER_CONFIGURATION 10

// The settings as a shell would take them. Any that the environment already has are left alone.
void print_configuration(FILE *file, uint64_t seed);

// Runs up to `count` seeds of one configuration, stopping at the first that fails. Returns how many agreed,
// and sets *outcome to that of the last one run. A failure is explained on standard output.
unsigned run_seeds(uint64_t first, unsigned count, enum outcome *outcome);
enum outcome run_one_case(const struct test_case *test, struct reference *reference, bool quietly);
