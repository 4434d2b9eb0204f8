// Shared virtual memory.
#include "api/memory.h"
#include "state_tracker/svm_commands.h"

#define SVM_KIND_FLAGS (CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS)

static cl_int check_allocation(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    REQUIRE(is_context(context), CL_INVALID_CONTEXT, "not a context");
    REQUIRE(!(flags & ~(KERNEL_ACCESS_FLAGS | SVM_KIND_FLAGS)) &&
                (flags & SVM_KIND_FLAGS) != CL_MEM_SVM_ATOMICS,
            CL_INVALID_VALUE, "0x%llx is not a valid set of SVM flags", (unsigned long long)flags);
    TRY(check_memory_flags(flags & KERNEL_ACCESS_FLAGS));
    cl_device_svm_capabilities needed = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
    if (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER)
        needed |= CL_DEVICE_SVM_FINE_GRAIN_BUFFER;
    if (flags & CL_MEM_SVM_ATOMICS)
        needed |= CL_DEVICE_SVM_ATOMICS;
    REQUIRE(!(needed & ~context->svm_capabilities), CL_INVALID_OPERATION, "no device has this kind of SVM");
    REQUIRE(size && size <= max_allocation(context), CL_INVALID_VALUE,
            "the size %zu is not between 1 and %llu", size, (unsigned long long)max_allocation(context));
    REQUIRE((alignment & (alignment - 1)) == 0, CL_INVALID_VALUE, "the alignment %u is not a power of two",
            alignment);
    return CL_SUCCESS;
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    cl_int *errcode_ret = NULL;
    TRY_OR_NULL(check_allocation(context, flags, size, alignment));
    return CREATED(svm_allocate(context, flags, size, alignment));
}

void clSVMFree(cl_context context, void *svm_pointer)
{
    if (is_context(context))
        svm_free(context, svm_pointer);
}

static cl_int check_svm_queue(cl_command_queue queue)
{
    REQUIRE(is_queue(queue), CL_INVALID_COMMAND_QUEUE, "not a command queue");
    REQUIRE(queue->device->caps->svm_capabilities, CL_INVALID_OPERATION, "the device has no SVM");
    return CL_SUCCESS;
}

// Memory that is not from clSVMAlloc has no bounds to check.
static cl_int check_svm_range(cl_command_queue queue, const void *pointer, size_t size)
{
    REQUIRE(pointer, CL_INVALID_VALUE, "a pointer is NULL");
    REQUIRE(range_fits((uintptr_t)pointer, size, PTRDIFF_MAX), CL_INVALID_VALUE, "the size %zu overflows",
            size);
    struct svm_allocation found;
    if (svm_find(queue->context, pointer, &found))
        REQUIRE(range_fits((size_t)((const char *)pointer - found.address), size, found.size),
                CL_INVALID_VALUE, "%zu bytes at %p overrun their %zu-byte allocation", size, pointer,
                found.size);
    return CL_SUCCESS;
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint num_svm_pointers, void *svm_pointers[],
                        svm_free_function *pfn_free_func, void *user_data, cl_uint num_events_in_wait_list,
                        const cl_event *event_wait_list, cl_event *event)
{
    TRY(check_svm_queue(queue));
    REQUIRE((num_svm_pointers == 0) == (svm_pointers == NULL), CL_INVALID_VALUE,
            "the list of pointers and its length disagree");
    return REPORT(enqueue(queue, command_svm_free(svm_pointers, num_svm_pointers, pfn_free_func, user_data),
                          SUBMISSION(CL_COMMAND_SVM_FREE, false)));
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking_copy, void *dst_ptr, const void *src_ptr,
                          size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                          cl_event *event)
{
    TRY(check_svm_queue(queue));
    TRY(check_svm_range(queue, dst_ptr, size));
    TRY(check_svm_range(queue, src_ptr, size));
    uintptr_t to = (uintptr_t)dst_ptr, from = (uintptr_t)src_ptr;
    REQUIRE((to > from ? to - from : from - to) >= size, CL_MEM_COPY_OVERLAP,
            "the source and the destination overlap");
    return REPORT(enqueue(
        queue, command_copy(queue, place_on_host(dst_ptr), place_on_host(src_ptr), (size_t[]){size, 1, 1}),
        SUBMISSION(CL_COMMAND_SVM_MEMCPY, blocking_copy)));
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *svm_ptr, const void *pattern, size_t pattern_size,
                           size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event)
{
    TRY(check_svm_queue(queue));
    TRY(check_svm_range(queue, svm_ptr, size));
    TRY(check_pattern(pattern, pattern_size, (uintptr_t)svm_ptr, size));
    return REPORT(enqueue(
        queue, command_fill(queue, place_on_host(svm_ptr), (size_t[]){size, 1, 1}, pattern, pattern_size),
        SUBMISSION(CL_COMMAND_SVM_MEMFILL, false)));
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking_map, cl_map_flags flags, void *svm_ptr,
                       size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                       cl_event *event)
{
    TRY(check_svm_queue(queue));
    TRY(check_svm_range(queue, svm_ptr, size));
    REQUIRE(size, CL_INVALID_VALUE, "the range is empty");
    TRY(check_map_flags(flags));
    TRY(check_wait_list(queue->context, num_events_in_wait_list, event_wait_list));
    return REPORT(queue_svm_map(queue, flags, svm_ptr, size, SUBMISSION(CL_COMMAND_SVM_MAP, blocking_map)));
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void *svm_ptr, cl_uint num_events_in_wait_list,
                         const cl_event *event_wait_list, cl_event *event)
{
    TRY(check_svm_queue(queue));
    REQUIRE(svm_ptr, CL_INVALID_VALUE, "the pointer is NULL");
    TRY(check_wait_list(queue->context, num_events_in_wait_list, event_wait_list));
    return REPORT(queue_svm_unmap(queue, svm_ptr, SUBMISSION(CL_COMMAND_SVM_UNMAP, false)));
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint num_svm_pointers, const void **svm_pointers,
                              const size_t *sizes, cl_mem_migration_flags flags,
                              cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                              cl_event *event)
{
    TRY(check_svm_queue(queue));
    REQUIRE(num_svm_pointers && svm_pointers, CL_INVALID_VALUE, "the list of pointers is empty");
    for (cl_uint i = 0; i < num_svm_pointers; i++)
        TRY(check_svm_range(queue, svm_pointers[i], sizes ? sizes[i] : 0));
    TRY(check_migration_flags(flags));
    return REPORT(enqueue(queue,
                          command_svm_migrate(queue->context, svm_pointers, sizes, num_svm_pointers, flags),
                          SUBMISSION(CL_COMMAND_SVM_MIGRATE_MEM, false)));
}
