// Validity is kept by range, since devices may write disjoint sub-buffers of one buffer at the same time.
#include "state_tracker/storage.h"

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

    // The rest is constant unless the context has separate memory, and then is under the lock.
    pthread_mutex_t lock;
    char *host;
    bool frees_host;
    struct als_pipe_resource *resources[MAX_ROOT_DEVICES]; // by root index
    struct segment *segments;
    size_t segment_count;
};

static cl_int allocate_on_device(struct storage *storage, cl_device_id root)
{
    struct als_pipe_resource **resource = &storage->resources[root->root_index];
    if (*resource)
        return CL_SUCCESS;
    bool shares = root->caps->shares_host_memory;
    struct als_pipe_resource template = {storage->size, shares ? storage->host : NULL};
    *resource = root->screen->resource_create(root->screen, &template);
    if (!*resource)
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (shares)
        storage->host = (*resource)->host_address;
    return CL_SUCCESS;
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

cl_int storage_create(cl_context context, size_t size, void *host_memory, struct storage **created)
{
    struct storage *storage = malloc(sizeof *storage);
    if (!storage)
        return CL_OUT_OF_HOST_MEMORY;
    *storage = (struct storage){.context = context, .size = size, .host = host_memory};
    pthread_mutex_init(&storage->lock, NULL);

    cl_int error = CL_SUCCESS;
    if (context->has_separate_memory) {
        storage->segments = malloc(sizeof(struct segment));
        if (storage->segments)
            storage->segments[storage->segment_count++] = (struct segment){size, host_memory ? HOST_BIT : 0};
        else
            error = CL_OUT_OF_HOST_MEMORY;
    }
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
    // Backwards, since the first resource may own the memory that later ones wrap.
    for (cl_uint i = storage->context->root_count; i-- > 0;) {
        cl_device_id root = storage->context->roots[i];
        if (storage->resources[root->root_index])
            root->screen->resource_destroy(root->screen, storage->resources[root->root_index]);
    }
    if (storage->frees_host)
        free(storage->host);
    pthread_mutex_destroy(&storage->lock);
    free(storage->segments);
    free(storage);
}

static cl_int transfer(struct storage *storage, cl_device_id root, bool to_host, size_t offset, size_t size)
{
    struct als_pipe_resource *resource = storage->resources[root->root_index];
    enum als_pipe_status status = ALS_PIPE_NO_HOST_MEMORY;
    pthread_mutex_lock(&root->transfer_lock);
    if (!root->transfer)
        root->transfer = root->screen->context_create(root->screen);
    struct als_pipe_context *pipe = root->transfer;
    if (pipe)
        status = to_host ? pipe->read(pipe, storage->host + offset, resource, offset, size)
                         : pipe->write(pipe, resource, offset, storage->host + offset, size);
    if (status == ALS_PIPE_OK)
        status = pipe_finish(pipe);
    pthread_mutex_unlock(&root->transfer_lock);
    return error_from_pipe(status);
}

// Copies a segment from one of its holders to the host, and from there to `target` unless that is NULL.
static cl_int fetch(struct storage *storage, struct segment *segment, cl_device_id target)
{
    size_t start = segment == storage->segments ? 0 : segment[-1].end;
    if (!(segment->holders & HOST_BIT)) {
        const cl_device_id *holder = storage->context->roots;
        while (!(segment->holders >> (*holder)->root_index & 1))
            holder++;
        cl_int error = allocate_on_host(storage);
        if (error == CL_SUCCESS)
            error = transfer(storage, *holder, true, start, segment->end - start);
        if (error != CL_SUCCESS)
            return error;
        segment->holders |= HOST_BIT;
    }
    return target ? transfer(storage, target, false, start, segment->end - start) : CL_SUCCESS;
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

static cl_int prepare_range(struct storage *storage, cl_device_id target, size_t offset, size_t size,
                            unsigned access)
{
    cl_int error = target ? allocate_on_device(storage, target) : allocate_on_host(storage);
    if (error != CL_SUCCESS)
        return error;
    struct segment *segments = realloc(storage->segments, (storage->segment_count + 2) * sizeof *segments);
    if (!segments)
        return CL_OUT_OF_HOST_MEMORY;
    storage->segments = segments;

    uint32_t bit = target ? (uint32_t)1 << target->root_index : HOST_BIT;
    size_t first = split_at(storage, offset), end = split_at(storage, offset + size);
    for (struct segment *segment = segments + first; segment < segments + end; segment++) {
        if (segment->holders && !(segment->holders & bit) && !(access & MEMORY_DISCARD))
            error = fetch(storage, segment, target);
        if (error != CL_SUCCESS)
            break;
        segment->holders = access & MEMORY_WRITE ? bit : segment->holders | bit;
    }
    merge_segments(storage);
    return error;
}

cl_int storage_prepare(struct storage *storage, cl_device_id device, size_t offset, size_t size,
                       unsigned access)
{
    if (!storage->context->has_separate_memory)
        return CL_SUCCESS;
    cl_device_id target = device && !device->caps->shares_host_memory ? device->root : NULL;
    pthread_mutex_lock(&storage->lock);
    cl_int error = prepare_range(storage, target, offset, size, access);
    pthread_mutex_unlock(&storage->lock);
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
    char *host = allocate_on_host(storage) == CL_SUCCESS ? storage->host : NULL;
    pthread_mutex_unlock(&storage->lock);
    return host;
}
