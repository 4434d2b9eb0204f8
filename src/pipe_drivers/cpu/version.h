// The code of a kernel for one set of facts: at first the compiler's own choice, later the fastest found.
#pragma once

#include "pipe_drivers/cpu/loader.h"
#include "pipe_drivers/cpu/recipe.h"

#include <stdatomic.h>

struct build {
    struct loaded_code code;
    struct recipe recipe;
    struct build *older; // that this one replaced, and another queue may still be running
};

struct version {
    struct als_cpu_variant facts;
    struct build *_Atomic general; // serves every launch of the version
    struct build *_Atomic special; // NULL, or faster where recipe_suits
    uint64_t integer_arguments;

    atomic_uint step;  // the search goes on until STEP_COUNT
    atomic_bool taken; // by the launch that carries the search on
    struct search *search;
};

struct als_generate_request request_for(const struct cpu_kernel *kernel,
                                        const struct als_cpu_variant *variant);
// Takes the code that the compiler gave. Both return NULL with the reason in `log`; errno is then ENOMEM if
// memory was lacking.
struct build *load_build(const struct cpu_kernel *kernel, const struct recipe *recipe,
                         const struct als_bytes *object, struct als_bytes *log);
struct build *make_build(const struct cpu_kernel *kernel, const struct als_cpu_variant *facts,
                         const struct recipe *recipe, const struct scalars *scalars, struct als_bytes *log);
// And all that are older.
void free_build(struct build *build);

// Starts from what an earlier process found, if the cache has a note of it.
enum als_pipe_status open_version(struct version *version, struct cpu_kernel *kernel,
                                  const struct als_pipe_launch *launch, struct als_bytes *log);
void close_version(struct version *version);
void note_version(const struct version *version, const struct cpu_kernel *kernel);

struct build *best_build(const struct version *version, const struct cpu_kernel *kernel,
                         const struct als_pipe_launch *launch);
