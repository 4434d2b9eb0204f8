// The launches of the benchmark's plans.
#pragma once

#include "plan.h"
#include "ptx/launch.h"

// Returns NULL with the reason in the log.
struct als_program *build_bench_program(const char *folder, const struct plan *plan, struct als_bytes *log);
// `addresses` has one for each buffer of the plan. Images have rows with no padding.
void begin_bench_launch(struct test_launch *launch, const struct als_program *program,
                        const struct plan *plan, size_t index, char *const *addresses);
