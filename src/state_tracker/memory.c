#include "state_tracker/memory.h"
#include "state_tracker/storage.h"

#include <stdlib.h>

typedef void CL_CALLBACK memory_destructor(cl_mem memory, void *user_data);

static void destroy_memory(void *object)
{
    cl_mem memory = object;
    // First, since a callback may free the host memory that the storage wraps.
    if (memory->storage && !memory->parent && !memory->svm)
        storage_destroy(memory->storage);
    for (struct destructor destructor; destructors_take(&memory->destructors, &destructor);)
        ((memory_destructor *)destructor.function)(memory, destructor.user_data);
    for (struct mapping *mapping = memory->mappings, *next; mapping; mapping = next) {
        next = mapping->next;
        free(mapping);
    }
    pthread_mutex_destroy(&memory->mapping_lock);
    object_release(memory->parent);
    object_release(memory->svm);
    if (!memory->is_owned_by_context)
        object_release(memory->context);
}

static cl_mem create_object(cl_context context, cl_mem_flags flags, size_t size, bool is_owned_by_context)
{
    cl_mem memory = object_create(OBJECT_MEMORY, sizeof *memory, destroy_memory);
    if (!memory)
        return NULL;
    memory->context = is_owned_by_context ? context : object_retain(context);
    memory->is_owned_by_context = is_owned_by_context;
    memory->type = CL_MEM_OBJECT_BUFFER;
    memory->flags = flags;
    memory->size = size;
    pthread_mutex_init(&memory->mapping_lock, NULL);
    return memory;
}

// An object made on SVM is one more name for the allocation's storage.
static bool adopt_svm(cl_mem memory)
{
    size_t offset;
    cl_mem svm = svm_find_copies(memory->context, memory->host_pointer, memory->size, &offset);
    if (!svm)
        return false;
    memory->svm = object_retain(svm);
    memory->storage = svm->storage;
    memory->offset = offset;
    return true;
}

cl_int memory_create(cl_context context, cl_mem_flags flags, size_t size, void *host_pointer, cl_mem *memory)
{
    cl_mem created = create_object(context, flags, size, false);
    if (!created)
        return CL_OUT_OF_HOST_MEMORY;
    created->host_pointer = flags & CL_MEM_USE_HOST_PTR ? host_pointer : NULL;
    cl_int error = CL_SUCCESS;
    if (!adopt_svm(created))
        error = storage_create(context, flags & CL_MEM_ALLOC_HOST_PTR ? STORAGE_PINNED : STORAGE_PLAIN, size,
                               created->host_pointer, &created->storage);
    if (error == CL_SUCCESS && flags & CL_MEM_COPY_HOST_PTR)
        error = storage_initialize(created->storage, host_pointer);
    if (error == CL_SUCCESS)
        *memory = created;
    else
        handle_release(created);
    return error;
}

cl_mem memory_create_svm(cl_context context, cl_mem_flags flags, size_t size, bool has_copies)
{
    cl_mem memory = create_object(context, flags, size, true);
    if (!memory)
        return NULL;
    if (storage_create(context, has_copies ? STORAGE_SHARED_VIRTUAL : STORAGE_PLAIN, size, NULL,
                       &memory->storage) == CL_SUCCESS)
        return memory;
    handle_release(memory);
    return NULL;
}

cl_int memory_create_view(cl_mem parent, cl_mem_flags flags, size_t offset, size_t size, cl_mem *memory)
{
    if (!(flags & KERNEL_ACCESS_FLAGS))
        flags |= parent->flags & KERNEL_ACCESS_FLAGS;
    if (!(flags & HOST_ACCESS_FLAGS))
        flags |= parent->flags & HOST_ACCESS_FLAGS;
    cl_mem view = create_object(parent->context, flags | (parent->flags & HOST_POINTER_FLAGS), size, false);
    if (!view)
        return CL_OUT_OF_HOST_MEMORY;
    view->parent = object_retain(parent);
    view->storage = parent->storage;
    view->offset = parent->offset + offset;
    view->host_pointer = parent->host_pointer ? (char *)parent->host_pointer + offset : NULL;
    *memory = view;
    return CL_SUCCESS;
}

struct als_pipe_resource *memory_resource(cl_mem memory, cl_device_id device)
{
    return storage_resource(memory->storage, device);
}

char *memory_host_address(cl_mem memory)
{
    char *host = storage_host_address(memory->storage);
    return host ? host + memory->offset : NULL;
}

void memory_add_mapping(cl_mem memory, struct mapping *mapping)
{
    pthread_mutex_lock(&memory->mapping_lock);
    mapping->next = memory->mappings;
    memory->mappings = mapping;
    pthread_mutex_unlock(&memory->mapping_lock);
}

struct mapping *memory_take_mapping(cl_mem memory, const void *address)
{
    pthread_mutex_lock(&memory->mapping_lock);
    struct mapping **link = &memory->mappings;
    while (*link && (*link)->address != address)
        link = &(*link)->next;
    struct mapping *mapping = *link;
    if (mapping)
        *link = mapping->next;
    pthread_mutex_unlock(&memory->mapping_lock);
    return mapping;
}

bool memory_is_mapped(cl_mem memory, size_t offset, size_t size)
{
    pthread_mutex_lock(&memory->mapping_lock);
    const struct mapping *mapping = memory->mappings;
    while (mapping && (offset < mapping->offset || offset + size > mapping->offset + mapping->size))
        mapping = mapping->next;
    pthread_mutex_unlock(&memory->mapping_lock);
    return mapping;
}

cl_uint memory_count_mappings(cl_mem memory)
{
    cl_uint count = 0;
    pthread_mutex_lock(&memory->mapping_lock);
    for (const struct mapping *mapping = memory->mappings; mapping; mapping = mapping->next)
        count++;
    pthread_mutex_unlock(&memory->mapping_lock);
    return count;
}
