#include "api/memory.h"
#include "state_tracker/host_commands.h"

static struct command *copy_bytes(cl_command_queue queue, struct place to, struct place from, size_t size)
{
    return size ? command_copy(queue, to, from, (size_t[]){size, 1, 1}) : command_empty(0);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking_read, size_t offset,
                           size_t size, void *ptr, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event)
{
    TRY(check_buffer_range(queue, buffer, offset, size));
    REQUIRE(ptr, CL_INVALID_VALUE, "the host pointer is NULL");
    TRY(check_host_access(buffer, MEMORY_READ));
    return REPORT(enqueue(queue, copy_bytes(queue, place_on_host(ptr), place_in_buffer(buffer, offset), size),
                          SUBMISSION(CL_COMMAND_READ_BUFFER, blocking_read)));
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking_write, size_t offset,
                            size_t size, const void *ptr, cl_uint num_events_in_wait_list,
                            const cl_event *event_wait_list, cl_event *event)
{
    TRY(check_buffer_range(queue, buffer, offset, size));
    REQUIRE(ptr, CL_INVALID_VALUE, "the host pointer is NULL");
    TRY(check_host_access(buffer, MEMORY_WRITE));
    return REPORT(enqueue(queue, copy_bytes(queue, place_in_buffer(buffer, offset), place_on_host(ptr), size),
                          SUBMISSION(CL_COMMAND_WRITE_BUFFER, blocking_write)));
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem src_buffer, cl_mem dst_buffer, size_t src_offset,
                           size_t dst_offset, size_t size, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event)
{
    TRY(check_buffer_range(queue, src_buffer, src_offset, size));
    TRY(check_buffer_range(queue, dst_buffer, dst_offset, size));
    struct place to = place_in_buffer(dst_buffer, dst_offset), from = place_in_buffer(src_buffer, src_offset);
    TRY(check_no_overlap(to, from, (size_t[]){size, 1, 1}));
    return REPORT(
        enqueue(queue, copy_bytes(queue, to, from, size), SUBMISSION(CL_COMMAND_COPY_BUFFER, false)));
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event)
{
    TRY(check_buffer_range(queue, buffer, offset, size));
    TRY(check_pattern(pattern, pattern_size, offset, size));
    return REPORT(enqueue(
        queue,
        command_fill(queue, place_in_buffer(buffer, offset), (size_t[]){size, 1, 1}, pattern, pattern_size),
        SUBMISSION(CL_COMMAND_FILL_BUFFER, false)));
}

static cl_int check_rectangle(const size_t origin[3], const size_t region[3], size_t row_pitch,
                              size_t slice_pitch, struct place *place)
{
    TRY(check_box(origin, region, row_pitch, slice_pitch, place->memory ? place->memory->size : PTRDIFF_MAX,
                  &place->box));
    REQUIRE(place->box.slice_pitch % place->box.row_pitch == 0, CL_INVALID_VALUE,
            "the slice pitch %zu is not a multiple of the row pitch %zu", place->box.slice_pitch,
            place->box.row_pitch);
    return CL_SUCCESS;
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking_read,
                               const size_t *buffer_origin, const size_t *host_origin, const size_t *region,
                               size_t buffer_row_pitch, size_t buffer_slice_pitch, size_t host_row_pitch,
                               size_t host_slice_pitch, void *ptr, cl_uint num_events_in_wait_list,
                               const cl_event *event_wait_list, cl_event *event)
{
    TRY(check_buffer(queue, buffer));
    REQUIRE(ptr, CL_INVALID_VALUE, "the host pointer is NULL");
    struct place to = place_on_host(ptr), from = {.memory = buffer};
    TRY(check_rectangle(buffer_origin, region, buffer_row_pitch, buffer_slice_pitch, &from));
    TRY(check_rectangle(host_origin, region, host_row_pitch, host_slice_pitch, &to));
    TRY(check_host_access(buffer, MEMORY_READ));
    return REPORT(enqueue(queue, command_copy(queue, to, from, region),
                          SUBMISSION(CL_COMMAND_READ_BUFFER_RECT, blocking_read)));
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking_write,
                                const size_t *buffer_origin, const size_t *host_origin, const size_t *region,
                                size_t buffer_row_pitch, size_t buffer_slice_pitch, size_t host_row_pitch,
                                size_t host_slice_pitch, const void *ptr, cl_uint num_events_in_wait_list,
                                const cl_event *event_wait_list, cl_event *event)
{
    TRY(check_buffer(queue, buffer));
    REQUIRE(ptr, CL_INVALID_VALUE, "the host pointer is NULL");
    struct place to = {.memory = buffer}, from = place_on_host(ptr);
    TRY(check_rectangle(buffer_origin, region, buffer_row_pitch, buffer_slice_pitch, &to));
    TRY(check_rectangle(host_origin, region, host_row_pitch, host_slice_pitch, &from));
    TRY(check_host_access(buffer, MEMORY_WRITE));
    return REPORT(enqueue(queue, command_copy(queue, to, from, region),
                          SUBMISSION(CL_COMMAND_WRITE_BUFFER_RECT, blocking_write)));
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem src_buffer, cl_mem dst_buffer,
                               const size_t *src_origin, const size_t *dst_origin, const size_t *region,
                               size_t src_row_pitch, size_t src_slice_pitch, size_t dst_row_pitch,
                               size_t dst_slice_pitch, cl_uint num_events_in_wait_list,
                               const cl_event *event_wait_list, cl_event *event)
{
    TRY(check_buffer(queue, src_buffer));
    TRY(check_buffer(queue, dst_buffer));
    struct place to = {.memory = dst_buffer}, from = {.memory = src_buffer};
    TRY(check_rectangle(src_origin, region, src_row_pitch, src_slice_pitch, &from));
    TRY(check_rectangle(dst_origin, region, dst_row_pitch, dst_slice_pitch, &to));
    REQUIRE(src_buffer != dst_buffer ||
                (to.box.row_pitch == from.box.row_pitch && to.box.slice_pitch == from.box.slice_pitch),
            CL_INVALID_VALUE, "a copy within one buffer must keep its pitches");
    TRY(check_no_overlap(to, from, region));
    return REPORT(enqueue(queue, command_copy(queue, to, from, region),
                          SUBMISSION(CL_COMMAND_COPY_BUFFER_RECT, false)));
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking_map, cl_map_flags map_flags,
                         size_t offset, size_t size, cl_uint num_events_in_wait_list,
                         const cl_event *event_wait_list, cl_event *event, cl_int *errcode_ret)
{
    TRY_OR_NULL(check_buffer_range(queue, buffer, offset, size));
    REQUIRE_OR_NULL(size, CL_INVALID_VALUE, "the range is empty");
    TRY_OR_NULL(check_map(buffer, map_flags));
    TRY_OR_NULL(check_wait_list(queue->context, num_events_in_wait_list, event_wait_list));
    void *address = NULL;
    TRY_OR_NULL(queue_map(queue, buffer, map_flags, offset, size,
                          SUBMISSION(CL_COMMAND_MAP_BUFFER, blocking_map), &address));
    return CREATED(address);
}
