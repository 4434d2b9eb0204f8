// Runs a kernel: picks its version, cuts the range, fills the launch block and shares out the work-groups.

#include "pipe_drivers/cpu/arguments.h"
#include "pipe_drivers/cpu/arithmetic.h"
#include "pipe_drivers/cpu/context.h"
#include "pipe_drivers/cpu/grid.h"
#include "pipe_drivers/cpu/screen.h"
#include "pipe_drivers/cpu/settings.h"

enum {
    // The least work that pays for handing it to another core.
    NANOSECONDS_PER_THREAD = 5000,
    // A launch on few threads that lasts this long was forecast wrongly, and gets all of them.
    PATIENCE_NANOSECONDS = 10 * NANOSECONDS_PER_THREAD,
    // Long enough to hide the cost of taking a chunk, and short enough for threads to end together.
    NANOSECONDS_PER_CHUNK = 20000,
    FEWEST_CHUNKS_PER_THREAD = 8,
    UNMEASURED_CHUNKS_PER_THREAD = 64,
    // A launch that should be short runs this fraction first, to make sure.
    TRIAL_FRACTION = 8,
};

struct kernel_job {
    struct job job;
    als_cpu_entry *entry;
    const struct als_cpu_launch *block;
    bool flush_denormals;
};

static void run_groups(const struct job *job, const struct arena *arena, uint64_t first, uint64_t count)
{
    const struct kernel_job *own = (const struct kernel_job *)job;
    arena_run(arena, own->entry, own->block, first, count, own->flush_denormals);
}

static float count_items(const struct als_pipe_grid *grid)
{
    return (float)grid->global_size[0] * (float)grid->global_size[1] * (float)grid->global_size[2];
}

static bool is_lengthy(float nanoseconds)
{
    return nanoseconds >= 2 * NANOSECONDS_PER_THREAD;
}

static uint64_t at_most(float value, uint64_t limit)
{
    return value < (float)limit ? smaller((uint64_t)value, limit) : limit;
}

// These two return the time that a group took. `group_nanoseconds` is a forecast, or 0.

static float run_together(struct team *team, struct job *job, float group_nanoseconds)
{
    job->threads = smaller(job->count, team->unit_count);
    if (group_nanoseconds > 0) {
        float total = group_nanoseconds * (float)job->count;
        job->chunk = at_most(NANOSECONDS_PER_CHUNK / group_nanoseconds,
                             job->count / job->threads / FEWEST_CHUNKS_PER_THREAD);
        job->threads = larger(at_most(total / NANOSECONDS_PER_THREAD, job->threads), 1);
        job->patience = PATIENCE_NANOSECONDS;
    } else {
        job->chunk = job->count / job->threads / UNMEASURED_CHUNKS_PER_THREAD;
    }
    job->chunk = larger(job->chunk, 1);
    struct effort effort = team_run(team, job);
    return effort.pieces ? (float)effort.nanoseconds / (float)effort.pieces : group_nanoseconds;
}

// The time may depend on the arguments, so the forecast is checked on the way.
static float run_alone(struct team *team, struct job *job)
{
    uint64_t trial = divide_up(job->count, TRIAL_FRACTION);
    uint64_t rest = job->count - trial;
    uint64_t began = monotonic_nanoseconds();
    job->run(job, &team->arena, 0, trial);
    float group_nanoseconds = (float)(monotonic_nanoseconds() - began) / (float)trial;
    if (!rest)
        return group_nanoseconds;
    // A cold start makes the trial look slow, hence the margin.
    if (is_lengthy(group_nanoseconds * (float)rest / TRIAL_FRACTION)) {
        job->first = trial;
        job->count = rest;
        return run_together(team, job, group_nanoseconds);
    }
    job->run(job, &team->arena, trial, rest);
    return (float)(monotonic_nanoseconds() - began) / (float)job->count;
}

static void run_job(struct team *team, struct cpu_kernel *kernel, struct job *job, float items)
{
    if (team->unit_count == 1 || items == 1) {
        job->run(job, &team->arena, 0, job->count);
        return;
    }
    float group_items = items / (float)job->count;
    float item_nanoseconds = atomic_load_explicit(&kernel->item_nanoseconds, memory_order_relaxed);
    float group_nanoseconds = item_nanoseconds == 0 || is_lengthy(item_nanoseconds * items)
                                  ? run_together(team, job, item_nanoseconds * group_items)
                                  : run_alone(team, job);
    atomic_store_explicit(&kernel->item_nanoseconds, group_nanoseconds / group_items, memory_order_relaxed);
}

// A range of one work-item has nothing to put in lanes. Nor has one that asks for a core for each.
static bool suits_scalar_code(const struct cpu_kernel *kernel, const struct als_pipe_grid *grid,
                              uint32_t units)
{
    bool single_items = grid->local_size[0] * grid->local_size[1] * grid->local_size[2] == 1;
    return !(kernel->info->flags & ALS_KERNEL_USES_SUB_GROUPS) &&
           count_items(grid) <= (float)(single_items ? units : 1);
}

static void gather_facts(const struct cpu_screen *screen, const struct cpu_kernel *kernel,
                         const struct als_pipe_launch *launch, const struct als_pipe_grid *grid,
                         struct als_cpu_variant *facts)
{
    const struct cpu_settings *settings = cpu_settings();
    facts->architecture = screen->architecture;
    facts->features = screen->features;
    facts->promises = 0;
    facts->width = settings->width;
    facts->rows = settings->rows;
    facts->known_count = 0;
    if (!settings->specialise)
        return;

    if (!settings->width && suits_scalar_code(kernel, grid, screen->caps.compute_units))
        facts->width = 1;
    else if (!settings->width && count_items(grid) <= ALS_CPU_FEW_LIMIT)
        facts->promises |= ALS_CPU_FEW;
    if (grid->global_size[1] >= ALS_CPU_TALL_LIMIT && !(kernel->info->flags & ALS_KERNEL_SEES_GROUPS))
        facts->promises |= ALS_CPU_TALL;
    study_arguments(kernel, launch, facts);
    for (int i = 0; i < 3; i++) {
        if (grid->offset[i] >= ALS_CPU_SMALL_LIMIT ||
            grid->global_size[i] >= ALS_CPU_SMALL_LIMIT - grid->offset[i])
            facts->promises &= ~ALS_CPU_SMALL;
    }
    if (!(kernel->info->flags & ALS_KERNEL_SEES_GROUPS))
        return;
    facts->promises |= ALS_CPU_WHOLE_GROUPS;
    for (uint32_t i = 0; i < 3; i++) {
        if (grid->global_size[i] % grid->local_size[i])
            facts->promises &= ~ALS_CPU_WHOLE_GROUPS;
        facts->known[facts->known_count++] = (struct als_cpu_known_word){
            offsetof(struct als_cpu_launch, local_size) + (i * sizeof(uint32_t)), grid->local_size[i]};
    }
}

static struct als_cpu_launch *allocate_block(struct cpu_context *context, const struct cpu_kernel *kernel)
{
    struct als_bytes *space = &context->launch_space;
    size_t size = (size_t)kernel->block_size + kernel->block_alignment;
    if (space->size < size && !als_bytes_extend(space, size - space->size)) {
        als_bytes_free(space);
        return NULL;
    }
    return (struct als_cpu_launch *)(space->data + (-(uintptr_t)space->data & (kernel->block_alignment - 1)));
}

// Returns the number of groups, or 0 if there are too many to count.
static uint64_t fill_header(struct als_cpu_launch *block, const struct als_pipe_launch *launch,
                            const struct als_pipe_grid *grid)
{
    block->work_dim = grid->work_dim;
    block->printf_buffer = launch->printf_buffer ? launch->printf_buffer->host_address : NULL;
    block->program_variables = launch->program_variables ? launch->program_variables->host_address : NULL;
    int64_t groups = 1;
    for (int i = 0; i < 3; i++) {
        block->global_offset[i] = grid->offset[i];
        block->global_size[i] = grid->global_size[i];
        block->local_size[i] = grid->local_size[i];
        block->group_count[i] = divide_up(grid->global_size[i], grid->local_size[i]);
        if (__builtin_mul_overflow(groups, block->group_count[i], &groups))
            return 0;
    }
    return groups;
}

static enum als_pipe_status run_version(struct cpu_context *context, struct cpu_kernel *kernel,
                                        const struct loaded_code *code, const struct als_pipe_launch *launch,
                                        const struct als_pipe_grid *grid)
{
    struct als_cpu_launch *block = allocate_block(context, kernel);
    if (!block)
        return ALS_PIPE_NO_HOST_MEMORY;
    uint64_t groups = fill_header(block, launch, grid);
    if (!groups) {
        als_bytes_printf(&context->error, "kernel %s has 2^63 work-groups or more", kernel->info->name);
        return ALS_PIPE_FAILED;
    }
    struct arena_sizes sizes = {
        .stack = code->needs.stack_bytes,
        .local = place_arguments(kernel, launch->arguments, code->needs.local_bytes, (char *)block),
    };
    if (code->needs.state_bytes && __builtin_mul_overflow(als_cpu_gang_count(&code->needs, block->local_size),
                                                          code->needs.state_bytes, &sizes.state))
        return ALS_PIPE_NO_DEVICE_MEMORY;
    if (!arena_reserve(&context->team.arena, &sizes))
        return ALS_PIPE_NO_DEVICE_MEMORY;

    struct kernel_job job = {
        .job = {run_groups, &sizes, .count = groups},
        .entry = code->entry,
        .block = block,
        .flush_denormals = kernel->info->flags & ALS_KERNEL_DENORMALS_ARE_ZERO,
    };
    run_job(&context->team, kernel, &job.job, count_items(grid));
    return ALS_PIPE_OK;
}

enum als_pipe_status cpu_launch_grid(struct als_pipe_context *context, struct als_pipe_compute_state *state,
                                     const struct als_pipe_launch *launch)
{
    struct cpu_context *own = as_cpu_context(context);
    const struct cpu_screen *screen = as_cpu_screen(context->screen);
    struct cpu_kernel *kernel = (struct cpu_kernel *)state;
    uint32_t units = screen->caps.compute_units;
    bool sees_groups = kernel->info->flags & ALS_KERNEL_SEES_GROUPS;
    struct als_pipe_grid grid = launch->grid;
    if (own->error.data || own->error.failed)
        als_bytes_free(&own->error);
    if (count_items(&grid) == 0)
        return ALS_PIPE_OK;
    if (sees_groups && !grid.local_size[0])
        choose_local_size(kernel->info, units, grid.global_size, grid.local_size);

    struct als_cpu_variant facts;
    gather_facts(screen, kernel, launch, &grid, &facts);
    const struct version *version;
    enum als_pipe_status status = choose_version(kernel, &screen->caps.target, &facts, &version, &own->error);
    if (status != ALS_PIPE_OK)
        return status;

    if (!sees_groups) {
        float item_nanoseconds = atomic_load_explicit(&kernel->item_nanoseconds, memory_order_relaxed);
        bool lengthy = item_nanoseconds == 0 ? version->code.needs.width == 1
                                             : is_lengthy(item_nanoseconds * count_items(&grid));
        cut_range(&version->code.needs, units, lengthy, grid.global_size, grid.local_size);
    }
    return run_version(own, kernel, &version->code, launch, &grid);
}
