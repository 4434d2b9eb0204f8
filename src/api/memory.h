// The checks that buffers, images and shared virtual memory have in common.
#pragma once

#include "api/enqueue.h"
#include "api/info.h"
#include "state_tracker/transfers.h"

cl_int check_memory_flags(cl_mem_flags flags);
cl_int check_host_pointer(cl_mem_flags flags, const void *host_pointer);
// For a sub-buffer, or an image made from another object.
cl_int check_view_flags(cl_mem_flags flags, cl_mem parent);
// The most that some device of the context can allocate.
cl_ulong max_allocation(cl_context context);

// That the queue and the buffer are valid, and can be used together.
cl_int check_buffer(cl_command_queue queue, cl_mem buffer);
cl_int check_buffer_range(cl_command_queue queue, cl_mem buffer, size_t offset, size_t size);
// `access` is what the host would do, as memory_access bits.
cl_int check_host_access(cl_mem memory, unsigned access);
cl_int check_map_flags(cl_map_flags flags);
cl_int check_map(cl_mem memory, cl_map_flags flags);
cl_int check_pattern(const void *pattern, size_t pattern_size, uintptr_t start, size_t size);
cl_int check_migration_flags(cl_mem_migration_flags flags);

// Fills in the pitches that are zero, and checks that the box ends within `limit` bytes.
cl_int check_box(const size_t origin[3], const size_t extent[3], size_t row_pitch, size_t slice_pitch,
                 size_t limit, struct als_pipe_box *box);
cl_int check_no_overlap(struct place to, struct place from, const size_t extent[3]);
