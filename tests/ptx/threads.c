// Each thread of a block that waits is a coroutine. Threads take turns until all of a warp, or of the block,
// have come to wait or have ended.
#include "ptx/threads.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum {
    WARP = ALS_PTX_SUB_GROUP_SIZE,
    STACK_BYTES = 256 << 10,
    SHARED_BYTES = 227 << 10,
    SHARED_SPACE = 3,
};

enum state {
    READY,
    IN_WARP,
    AT_BARRIER,
    ENDED,
};

static struct thread {
    ucontext_t context;
    enum state state;
    uint32_t offered, shown; // to the warp: in the exchange that is to come, and in the last
} threads[ALS_PTX_MAX_GROUP_SIZE];

static struct {
    const struct emulated_code *code;
    const char *launch;
    const struct als_ptx_grid *grid;
    uint32_t index[3];
    uint32_t thread_count, thread;
    size_t shared_bytes;
    ucontext_t scheduler;
} block;

static _Alignas(ALS_PTX_LOCAL_ALIGNMENT) char shared[SHARED_BYTES];

void *shared_memory(void)
{
    return shared;
}

void check_access(uintptr_t address, uint32_t size, uint32_t alignment, uint32_t space)
{
    if (address % alignment)
        errx(EXIT_FAILURE, "an access that claims an alignment of %u lacks it", alignment);
    // The hardware's own bound is coarser than the widest access.
    if (space == SHARED_SPACE && address - (uintptr_t)shared + size > (block.shared_bytes + 15) / 16 * 16)
        errx(EXIT_FAILURE, "an access leaves the %zu bytes of shared memory", block.shared_bytes);
}

static void wait_in(enum state state)
{
    threads[block.thread].state = state;
    swapcontext(&threads[block.thread].context, &block.scheduler);
}

static void run_thread(void)
{
    block.code->entry(block.launch);
    threads[block.thread].state = ENDED;
}

// Returns whether any of the warp's threads is left.
static bool run_warp(uint32_t first)
{
    uint32_t end = first + WARP < block.thread_count ? first + WARP : block.thread_count;
    for (;;) {
        unsigned counts[ENDED + 1] = {0};
        for (block.thread = first; block.thread < end; block.thread++) {
            if (threads[block.thread].state != ENDED)
                swapcontext(&block.scheduler, &threads[block.thread].context);
            counts[threads[block.thread].state]++;
        }
        if (!counts[IN_WARP])
            return counts[AT_BARRIER];
        if (counts[AT_BARRIER])
            errx(EXIT_FAILURE, "part of a warp is at a barrier while the rest waits for it");
        for (uint32_t i = first; i < end; i++)
            threads[i].shown = threads[i].state == ENDED ? 0 : threads[i].offered;
    }
}

static void run_waiting_block(void)
{
    static char *stacks;
    if (!stacks && !(stacks = malloc((size_t)ALS_PTX_MAX_GROUP_SIZE * STACK_BYTES)))
        err(EXIT_FAILURE, "no memory for stacks");
    for (size_t i = 0; i < block.thread_count; i++) {
        threads[i].state = READY;
        getcontext(&threads[i].context);
        threads[i].context.uc_stack = (stack_t){.ss_sp = stacks + i * STACK_BYTES, .ss_size = STACK_BYTES};
        threads[i].context.uc_link = &block.scheduler;
        makecontext(&threads[i].context, run_thread, 0);
    }
    for (bool any_left = true; any_left;) {
        any_left = false;
        for (uint32_t first = 0; first < block.thread_count; first += WARP)
            any_left |= run_warp(first);
    }
}

void run_grid(const struct emulated_code *code, const struct test_launch *launch,
              const struct als_ptx_grid *grid)
{
    block.code = code;
    block.launch = launch->block;
    block.grid = grid;
    block.thread_count = grid->threads[0] * grid->threads[1] * grid->threads[2];
    block.shared_bytes = code->needs.local_bytes + launch->header.local_argument_bytes;
    if (block.thread_count > ALS_PTX_MAX_GROUP_SIZE || block.shared_bytes > SHARED_BYTES ||
        grid->blocks[1] > ALS_PTX_MAX_GRID_ROWS || grid->blocks[2] > ALS_PTX_MAX_GRID_ROWS)
        errx(EXIT_FAILURE, "the grid passes CUDA's limits");
    uint32_t *index = block.index;
    for (index[2] = 0; index[2] < grid->blocks[2]; index[2]++)
        for (index[1] = 0; index[1] < grid->blocks[1]; index[1]++)
            for (index[0] = 0; index[0] < grid->blocks[0]; index[0]++) {
                memset(shared, 0xdb, block.shared_bytes);
                if (code->waits)
                    run_waiting_block();
                for (block.thread = 0; !code->waits && block.thread < block.thread_count; block.thread++)
                    code->entry(block.launch);
            }
}

#define REGISTER(name, value)                                                                                \
    static uint32_t name(void)                                                                               \
    {                                                                                                        \
        return value;                                                                                        \
    }

REGISTER(thread_x, block.thread % block.grid->threads[0])
REGISTER(thread_y, block.thread / block.grid->threads[0] % block.grid->threads[1])
REGISTER(thread_z, block.thread / block.grid->threads[0] / block.grid->threads[1])
REGISTER(size_x, block.grid->threads[0])
REGISTER(size_y, block.grid->threads[1])
REGISTER(size_z, block.grid->threads[2])
REGISTER(block_x, block.index[0])
REGISTER(block_y, block.index[1])
REGISTER(block_z, block.index[2])
REGISTER(lane, block.thread % WARP)

static void barrier(uint32_t number)
{
    (void)number;
    wait_in(AT_BARRIER);
}

// The whole warp takes part in each of these. Returns its first thread.
static const struct thread *exchange(uint32_t value)
{
    threads[block.thread].offered = value;
    wait_in(IN_WARP);
    return &threads[block.thread - lane()];
}

static uint32_t shuffle_from(uint32_t lanes, uint32_t value, uint32_t source)
{
    (void)lanes;
    return exchange(value)[source % WARP].shown;
}

static uint32_t shuffle_up(uint32_t lanes, uint32_t value, uint32_t distance)
{
    return shuffle_from(lanes, value, lane() >= distance ? lane() - distance : lane());
}

static uint32_t vote(uint32_t lanes, uint8_t condition)
{
    const struct thread *warp = exchange(condition & 1);
    uint32_t votes = 0;
    for (uint32_t i = 0; i < WARP && warp + i < threads + block.thread_count; i++)
        votes |= warp[i].shown << i;
    return votes & lanes;
}

static uint32_t active_lanes(void)
{
    return vote(UINT32_MAX, 1);
}

static float divide(float dividend, float divisor)
{
    return dividend / divisor;
}

static float inverse_root(float x)
{
    return (float)(1 / sqrt((double)x));
}

void *find_instruction(const char *name, bool *waits)
{
    static const struct {
        const char *prefix;
        void *function;
        bool waits;
    } instructions[] = {
        {"read.ptx.sreg.tid.x", (void *)thread_x},
        {"read.ptx.sreg.tid.y", (void *)thread_y},
        {"read.ptx.sreg.tid.z", (void *)thread_z},
        {"read.ptx.sreg.ntid.x", (void *)size_x},
        {"read.ptx.sreg.ntid.y", (void *)size_y},
        {"read.ptx.sreg.ntid.z", (void *)size_z},
        {"read.ptx.sreg.ctaid.x", (void *)block_x},
        {"read.ptx.sreg.ctaid.y", (void *)block_y},
        {"read.ptx.sreg.ctaid.z", (void *)block_z},
        {"read.ptx.sreg.laneid", (void *)lane},
        {"barrier.cta.sync.aligned.all", (void *)barrier, true},
        {"bar.warp.sync", (void *)exchange, true},
        {"shfl.sync.idx", (void *)shuffle_from, true},
        {"shfl.sync.up", (void *)shuffle_up, true},
        {"vote.ballot.sync", (void *)vote, true},
        {"activemask", (void *)active_lanes, true},
        {"div.", (void *)divide},
        {"ex2.approx", (void *)exp2f},
        {"rsqrt.approx", (void *)inverse_root},
        {"sqrt.approx", (void *)sqrtf},
    };
    for (size_t i = 0; i < sizeof(instructions) / sizeof(instructions[0]); i++) {
        if (strncmp(name, instructions[i].prefix, strlen(instructions[i].prefix)) == 0) {
            *waits |= instructions[i].waits;
            return instructions[i].function;
        }
    }
    return NULL;
}
