// A build takes the general version of every kernel through the driver's compiler, since only that can tell
// whether the driver takes it. A kernel with images or samplers also gets versions that know their formats.
#include "pipe_drivers/mesa/kernel.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_SPECIAL_VERSIONS = 12,
    MAX_BLOCK_BYTES = 32000, // nouveau uploads the block in one command
};

struct mesa_kernel {
    struct als_pipe_compute_state base;
    pthread_mutex_t lock;
    struct mesa_version *general;
    unsigned special_count;
    struct mesa_version *special[MAX_SPECIAL_VERSIONS];
};

static void shelve(struct mesa_screen *screen, struct mesa_version *version)
{
    pthread_mutex_lock(&screen->shelf_lock);
    struct mesa_version **place = &screen->shelf[screen->shelf_turn++ % SHELF_SIZE];
    struct mesa_version *oldest = *place;
    *place = version;
    pthread_mutex_unlock(&screen->shelf_lock);
    version_destroy(screen, oldest);
}

static struct mesa_version *take_from_shelf(struct mesa_screen *screen, const struct als_program *program,
                                            uint32_t kernel)
{
    struct mesa_version *found = NULL;
    pthread_mutex_lock(&screen->shelf_lock);
    for (unsigned i = 0; i < SHELF_SIZE && !found; i++) {
        struct mesa_version *version = screen->shelf[i];
        if (version && version->kernel == kernel &&
            memcmp(version->program_digest, program->digest, sizeof program->digest) == 0) {
            found = version;
            screen->shelf[i] = NULL;
        }
    }
    pthread_mutex_unlock(&screen->shelf_lock);
    return found;
}

static enum als_pipe_status get_general(struct mesa_screen *screen, const struct als_program *program,
                                        uint32_t kernel, struct mesa_version **version, struct als_bytes *log)
{
    *version = take_from_shelf(screen, program, kernel);
    return *version ? ALS_PIPE_OK
                    : version_create(screen, program, kernel, &screen->general_variant, version, log);
}

static bool compile_now(struct mesa_screen *screen, struct mesa_version *version, struct als_bytes *reason)
{
    struct task *task = compile_task_create(version);
    return task && batch_finish(&screen->engine, engine_submit(&screen->engine, task), reason) == ALS_PIPE_OK;
}

static bool check_kernel(struct mesa_screen *screen, const struct als_program *program, uint32_t kernel,
                         struct als_bytes *reason)
{
    const struct als_kernel_info *info = &program->kernels[kernel];
    if (screen->engine.is_lost) {
        als_bytes_printf(reason, "%s", screen->engine.loss);
        return false;
    }
    if (mesa_block_bytes(info) > MAX_BLOCK_BYTES) {
        als_bytes_printf(reason, "its arguments take %u bytes, and the driver allows %d",
                         mesa_block_bytes(info), MAX_BLOCK_BYTES);
        return false;
    }
    struct mesa_version *version;
    if (get_general(screen, program, kernel, &version, reason) != ALS_PIPE_OK)
        return false;
    bool fits = mesa_fits_local_memory(screen, version->needs.local_bytes, reason);
    if (fits && compile_now(screen, version, reason)) {
        shelve(screen, version);
        return true;
    }
    // On a lost device the engine's thread may never leave it.
    if (!screen->engine.is_lost)
        version_destroy(screen, version);
    return false;
}

bool mesa_check_program(struct als_pipe_screen *screen, const struct als_program *program,
                        struct als_bytes *log)
{
    bool is_good = true;
    for (uint32_t kernel = 0; kernel < program->kernel_count; kernel++) {
        struct als_bytes reason = {0};
        if (!check_kernel(as_mesa_screen(screen), program, kernel, &reason)) {
            is_good = false;
            while (reason.size && reason.data[reason.size - 1] == '\n')
                reason.data[--reason.size] = '\0';
            als_bytes_printf(log, "error: kernel '%s' cannot run on %s: %s\n", program->kernels[kernel].name,
                             screen->caps->name, reason.size ? reason.data : "out of memory");
        }
        als_bytes_free(&reason);
    }
    return is_good;
}

struct als_pipe_compute_state *mesa_kernel_create(struct als_pipe_screen *screen,
                                                  const struct als_pipe_compute_state *template)
{
    struct mesa_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel)
        return NULL;
    kernel->base = *template;
    kernel->base.max_group_size = screen->caps->max_group_size;
    kernel->base.preferred_group_multiple = screen->caps->preferred_group_multiple;
    kernel->base.sub_group_size = as_mesa_screen(screen)->general_variant.sub_group_size;
    kernel->general = take_from_shelf(as_mesa_screen(screen), template->program, template->kernel);
    pthread_mutex_init(&kernel->lock, NULL);
    return &kernel->base;
}

void mesa_kernel_destroy(struct als_pipe_screen *screen, struct als_pipe_compute_state *state)
{
    struct mesa_kernel *kernel = (struct mesa_kernel *)state;
    version_destroy(as_mesa_screen(screen), kernel->general);
    for (unsigned i = 0; i < kernel->special_count; i++)
        version_destroy(as_mesa_screen(screen), kernel->special[i]);
    pthread_mutex_destroy(&kernel->lock);
    free(kernel);
}

// NULL leaves the launch to the general version.
static struct mesa_version *get_special(struct mesa_screen *screen, struct mesa_kernel *kernel,
                                        const struct als_spirv_variant *variant, struct als_bytes *log)
{
    for (unsigned i = 0; i < kernel->special_count; i++) {
        if (memcmp(&kernel->special[i]->variant, variant, sizeof *variant) == 0)
            return kernel->special[i];
    }
    struct mesa_version **place = &kernel->special[kernel->special_count];
    if (!variant->known_count || kernel->special_count == MAX_SPECIAL_VERSIONS ||
        version_create(screen, kernel->base.program, kernel->base.kernel, variant, place, log) != ALS_PIPE_OK)
        return NULL;
    kernel->special_count++;
    return *place;
}

enum als_pipe_status mesa_choose_version(struct mesa_screen *screen, struct als_pipe_compute_state *state,
                                         const struct als_spirv_variant *variant,
                                         struct mesa_version **version, struct als_bytes *log)
{
    struct mesa_kernel *kernel = (struct mesa_kernel *)state;
    enum als_pipe_status status = ALS_PIPE_OK;
    pthread_mutex_lock(&kernel->lock);
    *version = get_special(screen, kernel, variant, log);
    if (!*version) {
        if (!kernel->general)
            status = get_general(screen, state->program, state->kernel, &kernel->general, log);
        *version = kernel->general;
    }
    pthread_mutex_unlock(&kernel->lock);
    return status;
}
