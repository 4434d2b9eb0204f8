// Validity is kept by range, since devices may write disjoint sub-buffers of one buffer at the same time.
#include "state_tracker/storage.h"
#include "util/trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HOST_BIT ((uint32_t)1 << MAX_ROOT_DEVICES)
#define HOST_ALIGNMENT 4096

// Starts where the one before it ends.
struct segment {
    size_t end;
    uint32_t holders; // a bit for each valid copy; none while the content is undefined
};

struct storage {
    cl_context context;
    size_t size;
    enum storage_kind kind;

    // The rest is constant unless the context has separate memory, and then is under the lock.
    pthread_mutex_t lock;
    char *host;
    bool frees_host;
    struct als_pipe_screen *pinner;                        // which gave the host's copy, or NULL
    struct als_pipe_resource *host_owner;                  // likewise
    struct als_pipe_resource *resources[MAX_ROOT_DEVICES]; // by root index
    struct segment *segments;
    size_t segment_count;

    // Written under the lock. Bits for the copies that lack nothing, and for one that alone holds everything.
    _Atomic uint32_t complete_holders, sole_holder;
};

// NULL stands for the host's copy, and so for every device that shares it.
static cl_device_id owner_of_copy(cl_device_id device)
{
    return device && !device->caps->shares_host_memory ? device->root : NULL;
}

static uint32_t holder_bit(cl_device_id owner)
{
    return owner ? (uint32_t)1 << owner->root_index : HOST_BIT;
}

static cl_int allocate_on_device(struct storage *storage, cl_device_id root)
{
    struct als_pipe_resource **resource = &storage->resources[root->root_index];
    if (*resource)
        return CL_SUCCESS;
    bool is_shared_virtual = storage->kind == STORAGE_SHARED_VIRTUAL && root->caps->svm_capabilities &&
                             !root->caps->shares_host_memory;
    bool has_host_address = root->caps->shares_host_memory || is_shared_virtual;
    struct als_pipe_resource template = {storage->size, has_host_address ? storage->host : NULL,
                                         is_shared_virtual};
    *resource = root->screen->resource_create(root->screen, &template);
    if (!*resource)
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (has_host_address && !storage->host) {
        storage->host = (*resource)->host_address;
        storage->host_owner = *resource;
    }
    return CL_SUCCESS;
}

// Pinning takes longer than one transfer gains, so it is only for memory that the application will see.
static void try_to_pin(struct storage *storage)
{
    for (cl_uint i = 0; i < storage->context->root_count && !storage->host; i++) {
        struct als_pipe_screen *screen = storage->context->roots[i]->screen;
        if (screen->host_allocate && (storage->host = screen->host_allocate(screen, storage->size)))
            storage->pinner = screen;
    }
}

static cl_int allocate_on_host(struct storage *storage)
{
    if (storage->host)
        return CL_SUCCESS;
    void *host = NULL;
    if (posix_memalign(&host, HOST_ALIGNMENT, storage->size) != 0)
        return CL_OUT_OF_HOST_MEMORY;
    storage->host = host;
    storage->frees_host = true;
    return CL_SUCCESS;
}

static void summarize_holders(struct storage *storage)
{
    uint32_t complete = UINT32_MAX, everywhere = UINT32_MAX, anywhere = 0;
    for (size_t i = 0; i < storage->segment_count; i++) {
        uint32_t holders = storage->segments[i].holders;
        complete &= holders ? holders : UINT32_MAX;
        everywhere &= holders;
        anywhere |= holders;
    }
    storage->complete_holders = complete;
    storage->sole_holder = everywhere == anywhere && !(anywhere & (anywhere - 1)) ? anywhere : 0;
}

static cl_int start_record(struct storage *storage)
{
    uint32_t holders = storage->host ? HOST_BIT : 0;
    cl_context context = storage->context;
    for (cl_uint i = 0; storage->kind == STORAGE_SHARED_VIRTUAL && i < context->root_count && !storage->host;
         i++) {
        cl_device_id root = context->roots[i];
        if (!root->caps->svm_capabilities || root->caps->shares_host_memory)
            continue;
        if (allocate_on_device(storage, root) != CL_SUCCESS)
            return CL_MEM_OBJECT_ALLOCATION_FAILURE;
        // A kernel can reach SVM that no command names, so that starts out where the kernels run.
        holders = context->host_device ? 0 : holder_bit(root);
    }
    storage->segments = malloc(sizeof(struct segment));
    if (!storage->segments)
        return CL_OUT_OF_HOST_MEMORY;
    storage->segments[storage->segment_count++] = (struct segment){storage->size, holders};
    summarize_holders(storage);
    if (storage->kind == STORAGE_PINNED)
        try_to_pin(storage);
    return CL_SUCCESS;
}

cl_int storage_create(cl_context context, enum storage_kind kind, size_t size, void *host_memory,
                      struct storage **created)
{
    struct storage *storage = malloc(sizeof *storage);
    if (!storage)
        return CL_OUT_OF_HOST_MEMORY;
    *storage = (struct storage){.context = context, .size = size, .kind = kind, .host = host_memory};
    pthread_mutex_init(&storage->lock, NULL);

    cl_int error = context->has_separate_memory ? start_record(storage) : CL_SUCCESS;
    for (cl_uint i = 0; i < context->root_count && error == CL_SUCCESS; i++)
        if (context->roots[i]->caps->shares_host_memory)
            error = allocate_on_device(storage, context->roots[i]);
    if (error == CL_SUCCESS)
        *created = storage;
    else
        storage_destroy(storage);
    return error;
}

void storage_destroy(struct storage *storage)
{
    // The resource that owns the host's copy goes last, since others may wrap that.
    struct als_pipe_screen *owner_screen = NULL;
    for (cl_uint i = 0; i < storage->context->root_count; i++) {
        cl_device_id root = storage->context->roots[i];
        struct als_pipe_resource *resource = storage->resources[root->root_index];
        if (resource && resource == storage->host_owner)
            owner_screen = root->screen;
        else if (resource)
            root->screen->resource_destroy(root->screen, resource);
    }
    if (owner_screen)
        owner_screen->resource_destroy(owner_screen, storage->host_owner);
    if (storage->pinner)
        storage->pinner->host_free(storage->pinner, storage->host, storage->size);
    if (storage->frees_host)
        free(storage->host);
    pthread_mutex_destroy(&storage->lock);
    free(storage->segments);
    free(storage);
}

static cl_int transfer(struct storage *storage, cl_device_id root, bool to_host, char *host, size_t offset,
                       size_t size, struct als_bytes *reason)
{
    struct als_pipe_resource *resource = storage->resources[root->root_index];
    enum als_pipe_status status = ALS_PIPE_NO_HOST_MEMORY;
    pthread_mutex_lock(&root->transfer_lock);
    uint64_t start = als_is_tracing() ? als_nanoseconds() : 0;
    if (!root->transfer)
        root->transfer = root->screen->context_create(root->screen);
    struct als_pipe_context *pipe = root->transfer;
    if (pipe)
        status = to_host ? pipe->read(pipe, host + offset, resource, offset, size)
                         : pipe->write(pipe, resource, offset, host + offset, size);
    if (reason && (status == ALS_PIPE_FAILED || status == ALS_PIPE_DEVICE_LOST))
        als_bytes_printf(reason, "%s", pipe->last_error(pipe));
    // Also after a failure, since part of the transfer may be under way.
    enum als_pipe_status finished = pipe ? pipe_finish(pipe, status == ALS_PIPE_OK ? reason : NULL) : status;
    if (status == ALS_PIPE_OK)
        status = finished;
    pthread_mutex_unlock(&root->transfer_lock);
    if (start) {
        char detail[32];
        snprintf(detail, sizeof detail, "%zu bytes", size);
        als_trace(&(struct als_trace_span){"transfer", to_host ? "move to host" : "move to device",
                                           root->caps->name, detail, .start = start,
                                           .end = als_nanoseconds()});
    }
    return error_from_pipe(status);
}

// Copies a segment from one of its holders to the host, and from there to `target` unless that is NULL.
static cl_int fetch(struct storage *storage, struct segment *segment, cl_device_id target,
                    struct als_bytes *reason)
{
    size_t start = segment == storage->segments ? 0 : segment[-1].end;
    if (!(segment->holders & HOST_BIT)) {
        const cl_device_id *holder = storage->context->roots;
        while (!(segment->holders >> (*holder)->root_index & 1))
            holder++;
        cl_int error = allocate_on_host(storage);
        if (error == CL_SUCCESS)
            error = transfer(storage, *holder, true, storage->host, start, segment->end - start, reason);
        if (error != CL_SUCCESS)
            return error;
        segment->holders |= HOST_BIT;
    }
    return target ? transfer(storage, target, false, storage->host, start, segment->end - start, reason)
                  : CL_SUCCESS;
}

// Makes `offset` a boundary, for which there is room. Returns the index of the segment that starts there.
static size_t split_at(struct storage *storage, size_t offset)
{
    if (offset == 0)
        return 0;
    struct segment *segments = storage->segments;
    size_t i = 0;
    while (segments[i].end < offset)
        i++;
    if (segments[i].end > offset) {
        memmove(&segments[i + 1], &segments[i], (storage->segment_count++ - i) * sizeof *segments);
        segments[i].end = offset;
    }
    return i + 1;
}

static void merge_segments(struct storage *storage)
{
    struct segment *segments = storage->segments;
    size_t last = 0;
    for (size_t i = 1; i < storage->segment_count; i++) {
        if (segments[i].holders != segments[last].holders)
            last++;
        segments[last] = segments[i];
    }
    storage->segment_count = last + 1;
}

static bool is_prepared(const struct storage *storage, uint32_t bit, size_t offset, size_t size,
                        unsigned access)
{
    for (size_t i = 0, start = 0; i < storage->segment_count && start < offset + size;
         start = storage->segments[i++].end) {
        uint32_t holders = storage->segments[i].holders;
        if (size && storage->segments[i].end > offset &&
            (access & MEMORY_WRITE ? holders : holders & bit) != bit)
            return false;
    }
    return true;
}

static cl_int prepare_range(struct storage *storage, cl_device_id target, size_t offset, size_t size,
                            unsigned access, struct als_bytes *reason)
{
    cl_int error = target ? allocate_on_device(storage, target) : allocate_on_host(storage);
    uint32_t bit = holder_bit(target);
    if (error != CL_SUCCESS || is_prepared(storage, bit, offset, size, access))
        return error;
    struct segment *segments = realloc(storage->segments, (storage->segment_count + 2) * sizeof *segments);
    if (!segments)
        return CL_OUT_OF_HOST_MEMORY;
    storage->segments = segments;

    size_t first = split_at(storage, offset), end = split_at(storage, offset + size);
    for (struct segment *segment = segments + first; segment < segments + end; segment++) {
        if (segment->holders && !(segment->holders & bit) && !(access & MEMORY_DISCARD))
            error = fetch(storage, segment, target, reason);
        if (error != CL_SUCCESS)
            break;
        segment->holders = access & MEMORY_WRITE ? bit : segment->holders | bit;
    }
    merge_segments(storage);
    summarize_holders(storage);
    return error;
}

cl_int storage_prepare(struct storage *storage, cl_device_id device, size_t offset, size_t size,
                       unsigned access, struct als_bytes *reason)
{
    if (!storage->context->has_separate_memory)
        return CL_SUCCESS;
    cl_device_id target = owner_of_copy(device);
    if (storage->sole_holder == holder_bit(target))
        return CL_SUCCESS;
    pthread_mutex_lock(&storage->lock);
    cl_int error = prepare_range(storage, target, offset, size, access, reason);
    pthread_mutex_unlock(&storage->lock);
    return error;
}

bool storage_may_be_stale(const struct storage *storage, cl_device_id device)
{
    return storage->context->has_separate_memory &&
           !(storage->complete_holders & holder_bit(owner_of_copy(device)));
}

cl_int storage_initialize(struct storage *storage, const void *content)
{
    enum {
        LARGE_CONTENT = 4 << 20
    };
    const unsigned access = MEMORY_WRITE | MEMORY_DISCARD;
    cl_device_id root = storage->context->roots[0];
    // A driver that shares the host's memory can spread a large first touch over the threads that will use
    // it.
    bool is_for_driver = !storage->host || (root->caps->shares_host_memory && storage->size >= LARGE_CONTENT);
    if (content && is_for_driver && storage->context->root_count == 1 &&
        storage_prepare(storage, root, 0, storage->size, access, NULL) == CL_SUCCESS &&
        transfer(storage, root, false, (char *)content, 0, storage->size, NULL) == CL_SUCCESS)
        return CL_SUCCESS;
    cl_int error = storage_prepare(storage, NULL, 0, storage->size, access, NULL);
    if (error == CL_SUCCESS && content)
        memcpy(storage->host, content, storage->size);
    return error;
}

struct als_pipe_resource *storage_resource(const struct storage *storage, cl_device_id device)
{
    return storage->resources[device->root_index];
}

char *storage_host_address(struct storage *storage)
{
    if (storage->context->host_device)
        return storage->host;
    pthread_mutex_lock(&storage->lock);
    try_to_pin(storage);
    char *host = allocate_on_host(storage) == CL_SUCCESS ? storage->host : NULL;
    pthread_mutex_unlock(&storage->lock);
    return host;
}
