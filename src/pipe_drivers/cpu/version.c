#include "pipe_drivers/cpu/version.h"

#include "alsike/compiler/client.h"
#include "pipe_drivers/cpu/candidates.h"
#include "pipe_drivers/cpu/foresight.h"
#include "pipe_drivers/cpu/kernel.h"
#include "pipe_drivers/cpu/search.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct note {
    uint32_t step;
    uint32_t has_special;
    struct recipe general;
    struct recipe special;
};

struct als_generate_request request_for(const struct cpu_kernel *kernel,
                                        const struct als_cpu_variant *variant)
{
    return (struct als_generate_request){kernel->target, kernel->base.program, kernel->base.kernel, variant,
                                         sizeof *variant};
}

struct build *load_build(const struct cpu_kernel *kernel, const struct recipe *recipe,
                         const struct als_bytes *object, struct als_bytes *log)
{
    struct build *build = calloc(1, sizeof *build);
    if (!build)
        return NULL;
    build->recipe = *recipe;
    if (load_code(&build->code, object, kernel->info->name, log))
        return build;
    free(build);
    errno = ENOEXEC;
    return NULL;
}

struct build *make_build(const struct cpu_kernel *kernel, const struct als_cpu_variant *facts,
                         const struct recipe *recipe, const struct scalars *scalars, struct als_bytes *log)
{
    struct als_cpu_variant variant = apply_recipe(recipe, facts, scalars);
    struct als_generate_request request = request_for(kernel, &variant);
    struct als_bytes object = {0};
    struct als_bytes said = {0};
    enum als_compile_status status = als_generate(&request, &object, &said);
    if (status != ALS_COMPILE_OK)
        als_bytes_printf(log, "cannot generate code for kernel %s: %s", kernel->info->name,
                         als_bytes_text(&said));
    errno = status == ALS_COMPILE_NO_MEMORY ? ENOMEM : ENOEXEC;
    struct build *build = status == ALS_COMPILE_OK ? load_build(kernel, recipe, &object, log) : NULL;
    int reason = errno;
    als_bytes_free(&said);
    als_bytes_free(&object);
    errno = reason;
    return build;
}

void free_build(struct build *build)
{
    for (struct build *older; build; build = older) {
        older = build->older;
        unload_code(&build->code);
        free(build);
    }
}

static void recall_special(struct version *version, const struct cpu_kernel *kernel,
                           const struct als_pipe_launch *launch, const struct recipe *recipe)
{
    struct scalars scalars;
    collect_scalars(kernel, launch, version->integer_arguments, &scalars);
    struct als_bytes log = {0};
    if (recipe_suits(recipe, kernel, launch, &scalars))
        version->special = make_build(kernel, &version->facts, recipe, &scalars, &log);
    else
        version->step = FIRST_GUARDED_STEP;
    als_bytes_free(&log);
}

enum als_pipe_status open_version(struct version *version, struct cpu_kernel *kernel,
                                  const struct als_pipe_launch *launch, struct als_bytes *log)
{
    struct note note = {0};
    struct als_generate_request request = request_for(kernel, &version->facts);
    if (!may_search(&version->facts))
        note.step = STEP_COUNT;
    else
        als_recall_note(&request, &note, sizeof note);
    version->step = note.step;
    struct build *foreseen = take_foreseen_build(kernel, &version->facts);
    if (foreseen && memcmp(&foreseen->recipe, &note.general, sizeof note.general) == 0) {
        version->general = foreseen;
    } else {
        free_build(foreseen);
        version->general = make_build(kernel, &version->facts, &note.general, NULL, log);
    }
    if (!version->general)
        return errno == ENOMEM ? ALS_PIPE_NO_HOST_MEMORY : ALS_PIPE_FAILED;
    if (version->general->code.needs.is_for_debugger)
        version->step = STEP_COUNT;
    version->integer_arguments = version->general->code.needs.integer_arguments;
    if (note.has_special)
        recall_special(version, kernel, launch, &note.special);
    return ALS_PIPE_OK;
}

void close_version(struct version *version)
{
    end_search(version);
    free_build(version->general);
    free_build(version->special);
}

void note_version(const struct version *version, const struct cpu_kernel *kernel)
{
    struct note note = {version->step, version->special != NULL, version->general->recipe};
    if (note.has_special)
        note.special = version->special->recipe;
    struct als_generate_request request = request_for(kernel, &version->facts);
    als_keep_note(&request, &note, sizeof note);
}

struct build *best_build(const struct version *version, const struct cpu_kernel *kernel,
                         const struct als_pipe_launch *launch)
{
    struct build *special = atomic_load_explicit(&version->special, memory_order_acquire);
    if (special) {
        struct scalars scalars;
        collect_scalars(kernel, launch, version->integer_arguments, &scalars);
        if (recipe_suits(&special->recipe, kernel, launch, &scalars))
            return special;
    }
    return atomic_load_explicit(&version->general, memory_order_acquire);
}
