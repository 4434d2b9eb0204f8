#include "api/memory.h"

static bool at_most_one_bit(cl_bitfield bits)
{
    return (bits & (bits - 1)) == 0;
}

cl_int check_memory_flags(cl_mem_flags flags)
{
    REQUIRE(!(flags & ~(KERNEL_ACCESS_FLAGS | HOST_ACCESS_FLAGS | HOST_POINTER_FLAGS)), CL_INVALID_VALUE,
            "0x%llx is not a set of memory flags", (unsigned long long)flags);
    REQUIRE(at_most_one_bit(flags & KERNEL_ACCESS_FLAGS), CL_INVALID_VALUE,
            "the flags give two kinds of kernel access");
    REQUIRE(at_most_one_bit(flags & HOST_ACCESS_FLAGS), CL_INVALID_VALUE,
            "the flags give two kinds of host access");
    REQUIRE(!(flags & CL_MEM_USE_HOST_PTR) || (flags & HOST_POINTER_FLAGS) == CL_MEM_USE_HOST_PTR,
            CL_INVALID_VALUE, "CL_MEM_USE_HOST_PTR excludes CL_MEM_ALLOC_HOST_PTR and CL_MEM_COPY_HOST_PTR");
    return CL_SUCCESS;
}

cl_int check_host_pointer(cl_mem_flags flags, const void *host_pointer)
{
    bool is_wanted = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    REQUIRE(is_wanted == (host_pointer != NULL), CL_INVALID_HOST_PTR,
            "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only with them");
    return CL_SUCCESS;
}

cl_int check_view_flags(cl_mem_flags flags, cl_mem parent)
{
    TRY(check_memory_flags(flags));
    REQUIRE(!(flags & HOST_POINTER_FLAGS), CL_INVALID_VALUE,
            "the flags for a host pointer come from the parent");
    cl_mem_flags kernel_limit = parent->flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    REQUIRE(!kernel_limit || !(flags & KERNEL_ACCESS_FLAGS & ~kernel_limit), CL_INVALID_VALUE,
            "the flags give kernels access that the parent does not");
    cl_mem_flags host_limit = parent->flags & HOST_ACCESS_FLAGS;
    REQUIRE(!host_limit || !(flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY) & ~host_limit),
            CL_INVALID_VALUE, "the flags give the host access that the parent does not");
    return CL_SUCCESS;
}

cl_ulong max_allocation(cl_context context)
{
    cl_ulong most = 0;
    for (cl_uint i = 0; i < context->root_count; i++)
        if (context->roots[i]->caps->max_allocation_bytes > most)
            most = context->roots[i]->caps->max_allocation_bytes;
    return most;
}

cl_int check_buffer(cl_command_queue queue, cl_mem buffer)
{
    REQUIRE(is_queue(queue), CL_INVALID_COMMAND_QUEUE, "not a command queue");
    REQUIRE(is_buffer(buffer), CL_INVALID_MEM_OBJECT, "not a buffer");
    REQUIRE(buffer->context == queue->context, CL_INVALID_CONTEXT,
            "the buffer and the queue are of different contexts");
    REQUIRE(buffer->offset % queue->device->caps->base_alignment_bytes == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
            "this device needs sub-buffers aligned to %u bytes", queue->device->caps->base_alignment_bytes);
    return CL_SUCCESS;
}

cl_int check_buffer_range(cl_command_queue queue, cl_mem buffer, size_t offset, size_t size)
{
    TRY(check_buffer(queue, buffer));
    REQUIRE(range_fits(offset, size, buffer->size), CL_INVALID_VALUE,
            "%zu bytes at offset %zu overrun the %zu-byte buffer", size, offset, buffer->size);
    return CL_SUCCESS;
}

cl_int check_host_access(cl_mem memory, unsigned access)
{
    REQUIRE(!(access & MEMORY_READ && memory->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)),
            CL_INVALID_OPERATION, "the object's flags forbid the host to read it");
    REQUIRE(!(access & MEMORY_WRITE && memory->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)),
            CL_INVALID_OPERATION, "the object's flags forbid the host to write it");
    return CL_SUCCESS;
}

cl_int check_map_flags(cl_map_flags flags)
{
    REQUIRE(flags == CL_MAP_WRITE_INVALIDATE_REGION || !(flags & ~(CL_MAP_READ | CL_MAP_WRITE)),
            CL_INVALID_VALUE, "0x%llx is not a valid set of map flags", (unsigned long long)flags);
    return CL_SUCCESS;
}

cl_int check_map(cl_mem memory, cl_map_flags flags)
{
    TRY(check_map_flags(flags));
    return check_host_access(memory, (flags & CL_MAP_READ ? MEMORY_READ : 0) |
                                         (flags & ~CL_MAP_READ ? MEMORY_WRITE : 0));
}

cl_int check_pattern(const void *pattern, size_t pattern_size, uintptr_t start, size_t size)
{
    REQUIRE(pattern && pattern_size && pattern_size <= MAX_PATTERN_BYTES && at_most_one_bit(pattern_size),
            CL_INVALID_VALUE, "the pattern must be given, and its size be a power of two up to %d",
            MAX_PATTERN_BYTES);
    REQUIRE(start % pattern_size == 0 && size % pattern_size == 0, CL_INVALID_VALUE,
            "the start and the size must be multiples of the pattern's %zu bytes", pattern_size);
    return CL_SUCCESS;
}

cl_int check_migration_flags(cl_mem_migration_flags flags)
{
    REQUIRE(!(flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)),
            CL_INVALID_VALUE, "0x%llx is not a set of migration flags", (unsigned long long)flags);
    return CL_SUCCESS;
}

// Adds count × pitch to *sum. Returns false if that overflows.
static bool advance(size_t *sum, size_t count, size_t pitch)
{
    size_t product = 0;
    return !__builtin_mul_overflow(count, pitch, &product) && !__builtin_add_overflow(*sum, product, sum);
}

cl_int check_box(const size_t origin[3], const size_t extent[3], size_t row_pitch, size_t slice_pitch,
                 size_t limit, struct als_pipe_box *box)
{
    REQUIRE(origin && extent, CL_INVALID_VALUE, "an origin or the region is NULL");
    REQUIRE(extent[0] && extent[1] && extent[2], CL_INVALID_VALUE, "the region is empty");
    if (row_pitch == 0)
        row_pitch = extent[0];
    REQUIRE(row_pitch >= extent[0], CL_INVALID_VALUE, "the row pitch %zu is less than a row's %zu bytes",
            row_pitch, extent[0]);
    size_t slice_bytes = 0;
    REQUIRE(advance(&slice_bytes, extent[1], row_pitch), CL_INVALID_VALUE, "the size of a slice overflows");
    if (slice_pitch == 0)
        slice_pitch = slice_bytes;
    REQUIRE(slice_pitch >= slice_bytes, CL_INVALID_VALUE,
            "the slice pitch %zu is less than a slice's %zu bytes", slice_pitch, slice_bytes);

    size_t start = origin[0];
    bool fits = advance(&start, origin[1], row_pitch) && advance(&start, origin[2], slice_pitch);
    size_t end = start;
    fits = fits && advance(&end, extent[0], 1) && advance(&end, extent[1] - 1, row_pitch) &&
           advance(&end, extent[2] - 1, slice_pitch);
    REQUIRE(fits, CL_INVALID_VALUE, "the end of the region overflows");
    REQUIRE(end <= limit, CL_INVALID_VALUE, "the region ends at byte %zu of %zu", end, limit);
    *box = (struct als_pipe_box){start, row_pitch, slice_pitch};
    return CL_SUCCESS;
}

cl_int check_no_overlap(struct place to, struct place from, const size_t extent[3])
{
    if (to.memory->storage != from.memory->storage)
        return CL_SUCCESS;
    to.box.offset += to.memory->offset;
    from.box.offset += from.memory->offset;
    REQUIRE(!boxes_overlap(&to.box, &from.box, extent), CL_MEM_COPY_OVERLAP,
            "the source and the destination overlap");
    return CL_SUCCESS;
}
