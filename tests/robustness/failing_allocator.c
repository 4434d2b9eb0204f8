#include "failing_allocator.h"

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REPLACEMENT __attribute__((visibility("default")))

void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__libc_realloc");
void *real_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");
void real_free(void *memory) __asm__("__libc_free");

static atomic_long countdown = -1, live;

void fail_allocation_after(long count)
{
    countdown = count;
}

bool stop_failing(void)
{
    return atomic_exchange(&countdown, -1) < 0;
}

long live_allocations(void)
{
    return live;
}

static bool fails(void)
{
    if (countdown < 0 || atomic_fetch_sub(&countdown, 1) != 0)
        return false;
    errno = ENOMEM;
    return true;
}

static void *counted(void *memory)
{
    live += memory != NULL;
    return memory;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
REPLACEMENT void *malloc(size_t size)
{
    return fails() ? NULL : counted(real_malloc(size));
}

REPLACEMENT void *calloc(size_t count, size_t size)
{
    return fails() ? NULL : counted(real_calloc(count, size));
}

REPLACEMENT void *realloc(void *memory, size_t size)
{
    if (!memory)
        return malloc(size);
    live -= size == 0;
    return size && fails() ? NULL : real_realloc(memory, size);
}

REPLACEMENT void *aligned_alloc(size_t alignment, size_t size)
{
    return fails() ? NULL : counted(real_memalign(alignment, size));
}

REPLACEMENT int posix_memalign(void **memory, size_t alignment, size_t size)
{
    void *made = aligned_alloc(alignment, size);
    if (made)
        *memory = made;
    return made ? 0 : ENOMEM;
}

REPLACEMENT void free(void *memory)
{
    live -= memory != NULL;
    real_free(memory);
}

REPLACEMENT void *mmap(void *address, size_t size, int protection, int flags, int descriptor, off_t offset)
{
    return fails() ? MAP_FAILED
                   : (void *)syscall(SYS_mmap, address, size, protection, flags, descriptor, offset);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
