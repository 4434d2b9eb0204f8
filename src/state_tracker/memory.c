#include "state_tracker/memory.h"
#include "state_tracker/storage.h"

#include <stdlib.h>
#include <string.h>

typedef void CL_CALLBACK memory_destructor(cl_mem memory, void *user_data);

static void destroy_memory(void *object)
{
    cl_mem memory = object;
    // First, since a callback may free the host memory that the storage wraps.
    if (memory->storage && !memory->parent)
        storage_destroy(memory->storage);
    for (struct destructor destructor; destructors_take(&memory->destructors, &destructor);)
        ((memory_destructor *)destructor.function)(memory, destructor.user_data);
    for (struct mapping *mapping = memory->mappings, *next; mapping; mapping = next) {
        next = mapping->next;
        free(mapping);
    }
    pthread_mutex_destroy(&memory->mapping_lock);
    object_release(memory->parent);
    object_release(memory->context);
}

static cl_mem create_object(cl_context context, cl_mem_flags flags, size_t size)
{
    cl_mem memory = object_create(OBJECT_MEMORY, sizeof *memory, destroy_memory);
    if (!memory)
        return NULL;
    memory->context = object_retain(context);
    memory->type = CL_MEM_OBJECT_BUFFER;
    memory->flags = flags;
    memory->size = size;
    pthread_mutex_init(&memory->mapping_lock, NULL);
    return memory;
}

cl_int memory_create(cl_context context, cl_mem_flags flags, size_t size, void *host_pointer, cl_mem *memory)
{
    cl_mem created = create_object(context, flags, size);
    if (!created)
        return CL_OUT_OF_HOST_MEMORY;
    created->host_pointer = flags & CL_MEM_USE_HOST_PTR ? host_pointer : NULL;
    cl_int error = storage_create(context, size, created->host_pointer, &created->storage);
    if (error == CL_SUCCESS && flags & CL_MEM_COPY_HOST_PTR)
        error = storage_prepare(created->storage, NULL, 0, size, MEMORY_WRITE | MEMORY_DISCARD);
    if (error != CL_SUCCESS) {
        handle_release(created);
        return error;
    }
    if (flags & CL_MEM_COPY_HOST_PTR && host_pointer)
        memcpy(memory_host_address(created), host_pointer, size);
    *memory = created;
    return CL_SUCCESS;
}

cl_int memory_create_view(cl_mem parent, cl_mem_flags flags, size_t offset, size_t size, cl_mem *memory)
{
    if (!(flags & KERNEL_ACCESS_FLAGS))
        flags |= parent->flags & KERNEL_ACCESS_FLAGS;
    if (!(flags & HOST_ACCESS_FLAGS))
        flags |= parent->flags & HOST_ACCESS_FLAGS;
    cl_mem view = create_object(parent->context, flags | (parent->flags & HOST_POINTER_FLAGS), size);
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

cl_uint memory_count_mappings(cl_mem memory)
{
    cl_uint count = 0;
    pthread_mutex_lock(&memory->mapping_lock);
    for (const struct mapping *mapping = memory->mappings; mapping; mapping = mapping->next)
        count++;
    pthread_mutex_unlock(&memory->mapping_lock);
    return count;
}
