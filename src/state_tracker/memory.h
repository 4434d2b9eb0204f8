// Buffers, sub-buffers and images: each is a range of some storage.
#pragma once

#include "state_tracker/context.h"

#define KERNEL_ACCESS_FLAGS (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)
#define HOST_ACCESS_FLAGS (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)
#define HOST_POINTER_FLAGS (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)

enum memory_access {
    MEMORY_READ = 1 << 0,
    MEMORY_WRITE = 1 << 1,   // leaves every other copy stale
    MEMORY_DISCARD = 1 << 2, // with MEMORY_WRITE: the old content is not needed
    MEMORY_ON_HOST = 1 << 3, // rather than on the queue's device
};

struct mapping {
    struct mapping *next;
    void *address;
    size_t offset;
    size_t size;
    bool is_written;
};

struct _cl_mem {
    struct object object;
    cl_context context;
    cl_mem_object_type type;
    cl_mem_flags flags; // with those inherited from the parent
    size_t size;
    void *host_pointer; // as CL_MEM_HOST_PTR gives it
    bool has_property_list;

    cl_mem parent;            // of a sub-buffer, or of an image made from a buffer or an image
    cl_mem svm;               // the SVM allocation that it was made on, where that has several copies
    bool is_owned_by_context; // is such an allocation, which the application never sees as an object
    struct storage *storage;  // the parent's or the allocation's, if there is one
    size_t offset;            // into the storage
    struct als_pipe_image_layout image;

    destructor_list destructors;
    pthread_mutex_t mapping_lock;
    struct mapping *mappings;
};

static inline bool is_buffer(cl_mem handle)
{
    return is_memory(handle) && handle->type == CL_MEM_OBJECT_BUFFER;
}

static inline bool is_image(cl_mem handle)
{
    return is_memory(handle) && handle->type != CL_MEM_OBJECT_BUFFER;
}

// With CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, `host_pointer` has `size` bytes. With the latter it may
// be NULL, and the caller then fills the host's copy.
cl_int memory_create(cl_context context, cl_mem_flags flags, size_t size, void *host_pointer, cl_mem *memory);
cl_mem memory_create_svm(cl_context context, cl_mem_flags flags, size_t size, bool has_copies);
// A buffer that is a range of `parent`, and inherits the flags that are not given.
cl_int memory_create_view(cl_mem parent, cl_mem_flags flags, size_t offset, size_t size, cl_mem *memory);

// For a command's `run`, after command_use. The object starts memory->offset bytes into the resource.
struct als_pipe_resource *memory_resource(cl_mem memory, cl_device_id device);
// Where the object starts in the host's copy, valid or not. NULL if that cannot be allocated.
char *memory_host_address(cl_mem memory);

// What a kernel may do to the object, as memory_access bits.
static inline unsigned memory_kernel_access(cl_mem memory)
{
    return memory->flags & CL_MEM_READ_ONLY ? MEMORY_READ : MEMORY_READ | MEMORY_WRITE;
}

void memory_add_mapping(cl_mem memory, struct mapping *mapping);
// Removes a mapping at this address, which the caller then owns; or returns NULL.
struct mapping *memory_take_mapping(cl_mem memory, const void *address);
// Whether one mapping holds all of the range.
bool memory_is_mapped(cl_mem memory, size_t offset, size_t size);
cl_uint memory_count_mappings(cl_mem memory);
