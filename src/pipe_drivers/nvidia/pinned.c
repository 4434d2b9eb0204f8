// The memory is our own mapping, which CUDA only pins: that is quicker than cuMemHostAlloc, and it stays
// valid for the application whatever becomes of the GPU.

#include "pipe_drivers/nvidia/pinned.h"

#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// Pinning takes 0.2 ms or more, which the transfers of a smaller block would not win back.
#define LEAST_PINNED_BYTES (64 << 10)

struct block {
    struct leftover leftover; // holds the size
    uintptr_t address;
};

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static void *blocks;
static atomic_size_t pinned_bytes;

// Blocks that overlap are equal.
static int compare_blocks(const void *left, const void *right)
{
    const struct block *a = left, *b = right;
    return (a->address >= b->address + b->leftover.bytes) - (a->address + a->leftover.bytes <= b->address);
}

static struct block *find_block(const void *address)
{
    struct block key = {.leftover.bytes = 1, .address = (uintptr_t)address};
    struct block **node = (struct block **)tfind(&key, &blocks, compare_blocks);
    return node ? *node : NULL;
}

bool is_pinned(const void *address, size_t size)
{
    pthread_rwlock_rdlock(&lock);
    const struct block *block = find_block(address);
    bool is_inside = block && (uintptr_t)address + size <= block->address + block->leftover.bytes;
    pthread_rwlock_unlock(&lock);
    return is_inside;
}

static void unmap_block(struct block *block)
{
    munmap((void *)block->address, block->leftover.bytes);
    pinned_bytes -= block->leftover.bytes;
    free(block);
}

static void unpin_block(struct leftover *leftover)
{
    struct block *block = (struct block *)leftover;
    cuda.unpin((void *)block->address);
    unmap_block(block);
}

static void *pin_block(struct gpu *gpu, size_t size)
{
    struct block *block = malloc(sizeof *block);
    void *address = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!block || address == MAP_FAILED) {
        if (address != MAP_FAILED)
            munmap(address, size);
        free(block);
        return NULL;
    }
    *block = (struct block){{.bytes = size, .dispose = unpin_block}, (uintptr_t)address};
    pinned_bytes += size;
    madvise(address, size, MADV_HUGEPAGE);
    cuda_result result = cuda.pin(address, size, CUDA_PINNED_FOR_ALL);
    if (result != CUDA_OK) {
        cuda_complain("cannot pin memory", result);
        unmap_block(block);
        return NULL;
    }
    pthread_rwlock_wrlock(&lock);
    bool is_listed = tsearch(block, &blocks, compare_blocks);
    pthread_rwlock_unlock(&lock);
    if (!is_listed)
        gpu_retire(gpu, &block->leftover);
    return is_listed ? address : NULL;
}

void *pinned_allocate(struct als_pipe_screen *screen, size_t size)
{
    // Pinned pages cannot be swapped out, so the system keeps half of its memory.
    size_t limit = (size_t)sysconf(_SC_PHYS_PAGES) / 2 * (size_t)sysconf(_SC_PAGESIZE);
    if (size < LEAST_PINNED_BYTES || size > limit || pinned_bytes + size > limit ||
        gpu_enter(as_gpu(screen)) != CUDA_OK)
        return NULL;
    void *address = pin_block(as_gpu(screen), size);
    gpu_leave();
    return address;
}

void pinned_free(struct als_pipe_screen *screen, void *address, size_t size)
{
    (void)size;
    pthread_rwlock_wrlock(&lock);
    struct block *block = find_block(address);
    tdelete(block, &blocks, compare_blocks);
    pthread_rwlock_unlock(&lock);
    if (gpu_enter(as_gpu(screen)) == CUDA_OK) {
        gpu_retire(as_gpu(screen), &block->leftover);
        gpu_leave();
    } else {
        unmap_block(block);
    }
}
