#include "state_tracker/svm.h"
#include "state_tracker/context.h"

#include <search.h>
#include <stdlib.h>

struct svm_entry {
    struct svm_allocation allocation;
    struct als_pipe_screen *screen;
};

// Ranges that overlap are equal, so a search for one byte finds its allocation.
static int compare_ranges(const void *left, const void *right)
{
    const struct svm_allocation *a = left, *b = right;
    uintptr_t a_start = (uintptr_t)a->address, b_start = (uintptr_t)b->address;
    if (a_start < b_start)
        return b_start - a_start < a->size ? 0 : -1;
    return a_start - b_start < b->size ? 0 : 1;
}

static void free_entry(void *node)
{
    struct svm_entry *entry = node;
    entry->screen->resource_destroy(entry->screen, entry->allocation.resource);
    free(entry);
}

void *svm_allocate(cl_context context, cl_svm_mem_flags flags, size_t size, size_t alignment)
{
    struct als_pipe_screen *screen = context->host_device->screen;
    size_t slack = alignment > screen->caps->base_alignment_bytes ? alignment : 0;
    struct svm_entry *entry = malloc(sizeof *entry);
    struct als_pipe_resource *resource =
        entry ? screen->resource_create(screen, &(struct als_pipe_resource){.size = size + slack}) : NULL;
    if (!resource) {
        free(entry);
        return NULL;
    }
    char *address = resource->host_address;
    if (slack)
        address += -(uintptr_t)address & (alignment - 1);
    *entry = (struct svm_entry){{address, size, flags, resource}, screen};

    pthread_mutex_lock(&context->svm.lock);
    bool is_added = tsearch(entry, &context->svm.tree, compare_ranges);
    pthread_mutex_unlock(&context->svm.lock);
    if (!is_added)
        free_entry(entry);
    return is_added ? address : NULL;
}

static struct svm_entry *find_entry(cl_context context, const void *address)
{
    struct svm_allocation key = {.address = (char *)address, .size = 1};
    struct svm_entry **node = tfind(&key, &context->svm.tree, compare_ranges);
    return node ? *node : NULL;
}

void svm_free(cl_context context, void *address)
{
    pthread_mutex_lock(&context->svm.lock);
    struct svm_entry *entry = find_entry(context, address);
    bool is_start = entry && entry->allocation.address == address;
    if (is_start)
        tdelete(entry, &context->svm.tree, compare_ranges);
    pthread_mutex_unlock(&context->svm.lock);
    if (is_start)
        free_entry(entry);
}

bool svm_find(cl_context context, const void *address, struct svm_allocation *found)
{
    pthread_mutex_lock(&context->svm.lock);
    const struct svm_entry *entry = find_entry(context, address);
    if (entry)
        *found = entry->allocation;
    pthread_mutex_unlock(&context->svm.lock);
    return entry;
}

void svm_free_all(cl_context context)
{
    tdestroy(context->svm.tree, free_entry);
    context->svm.tree = NULL;
}
