// A context's shared virtual memory. A device that offers it reaches an allocation at the host's address.
#pragma once

#include "alsike/pipe/state.h"
#include "state_tracker/object.h"

#include <pthread.h>

struct svm_allocation {
    char *address;
    size_t size;
    cl_svm_mem_flags flags;
    struct als_pipe_resource *resource; // may start before `address`, for alignment
};

struct svm_table {
    pthread_mutex_t lock;
    void *tree; // of allocations, for tsearch
};

void *svm_allocate(cl_context context, cl_svm_mem_flags flags, size_t size, size_t alignment);
// Does nothing unless `address` is the start of an allocation.
void svm_free(cl_context context, void *address);
// Finds the allocation that holds the byte at `address`.
bool svm_find(cl_context context, const void *address, struct svm_allocation *found);
void svm_free_all(cl_context context);
