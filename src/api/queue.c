#include "api/enqueue.h"
#include "api/platform.h"
#include "state_tracker/host_commands.h"
#include "state_tracker/scheduler.h"

#define DEVICE_QUEUE_PROPERTIES (CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT)

static cl_int check_target(cl_context context, cl_device_id device)
{
    REQUIRE(is_context(context), CL_INVALID_CONTEXT, "not a context");
    REQUIRE(is_device(device) && context_device_index(context, device) >= 0, CL_INVALID_DEVICE,
            "not a device of the context");
    return CL_SUCCESS;
}

static cl_int check_properties(cl_command_queue_properties properties)
{
    REQUIRE(!(properties & ~(HOST_QUEUE_PROPERTIES | DEVICE_QUEUE_PROPERTIES)), CL_INVALID_VALUE,
            "0x%llx is not a set of queue properties", (unsigned long long)properties);
    REQUIRE(!(properties & DEVICE_QUEUE_PROPERTIES), CL_INVALID_QUEUE_PROPERTIES,
            "the device has no device-side queues");
    return CL_SUCCESS;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret)
{
    TRY_OR_NULL(check_target(context, device));
    REQUIRE_OR_NULL(!(properties & DEVICE_QUEUE_PROPERTIES), CL_INVALID_VALUE,
                    "this call makes only host queues");
    TRY_OR_NULL(check_properties(properties));
    return CREATED(queue_create(context, device, properties, NULL, 0));
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties,
                                                    cl_int *errcode_ret)
{
    TRY_OR_NULL(check_target(context, device));
    cl_command_queue_properties bits = 0;
    bool has_bits = false, has_size = false;
    size_t length = 0;
    for (; properties && properties[length]; length += 2) {
        bool is_bits = properties[length] == CL_QUEUE_PROPERTIES;
        bool *is_given = is_bits ? &has_bits : &has_size;
        REQUIRE_OR_NULL((is_bits || properties[length] == CL_QUEUE_SIZE) && !*is_given, CL_INVALID_VALUE,
                        "the property 0x%llx is unknown or given twice",
                        (unsigned long long)properties[length]);
        *is_given = true;
        if (is_bits)
            bits = properties[length + 1];
    }
    TRY_OR_NULL(check_properties(bits));
    REQUIRE_OR_NULL(!has_size, CL_INVALID_VALUE, "only a device-side queue has a size");
    return CREATED(
        queue_create(context, device, bits, properties, properties ? (length + 1) * sizeof *properties : 0));
}

cl_int clRetainCommandQueue(cl_command_queue command_queue)
{
    REQUIRE(is_queue(command_queue), CL_INVALID_COMMAND_QUEUE, "not a command queue");
    handle_retain(command_queue);
    return CL_SUCCESS;
}

cl_int clReleaseCommandQueue(cl_command_queue command_queue)
{
    REQUIRE(is_queue(command_queue), CL_INVALID_COMMAND_QUEUE, "not a command queue");
    scheduler_flush(command_queue);
    REQUIRE(handle_release(command_queue), CL_INVALID_COMMAND_QUEUE,
            "the application holds no reference to the queue");
    return CL_SUCCESS;
}

static cl_int queue_info(cl_command_queue queue, cl_command_queue_info name, const struct info_reply *reply)
{
    REQUIRE(name != CL_QUEUE_SIZE, CL_INVALID_COMMAND_QUEUE, "only a device-side queue has a size");
    switch (name) {
        INFO_VALUE(CL_QUEUE_CONTEXT, cl_context, queue->context);
        INFO_VALUE(CL_QUEUE_DEVICE, cl_device_id, queue->device);
        INFO_VALUE(CL_QUEUE_REFERENCE_COUNT, cl_uint, handle_references(queue));
        INFO_VALUE(CL_QUEUE_PROPERTIES, cl_command_queue_properties, queue->properties);
        INFO_BYTES(CL_QUEUE_PROPERTIES_ARRAY, queue->property_list, queue->property_bytes);
        INFO_VALUE(CL_QUEUE_DEVICE_DEFAULT, cl_command_queue, NULL);
    }
    return reply_unknown(name);
}

cl_int clGetCommandQueueInfo(cl_command_queue command_queue, cl_command_queue_info param_name,
                             size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    REQUIRE(is_queue(command_queue), CL_INVALID_COMMAND_QUEUE, "not a command queue");
    return REPORT(queue_info(command_queue, param_name, INFO_REPLY));
}

cl_int clSetCommandQueueProperty(cl_command_queue command_queue, cl_command_queue_properties properties,
                                 cl_bool enable, cl_command_queue_properties *old_properties)
{
    REQUIRE(is_queue(command_queue), CL_INVALID_COMMAND_QUEUE, "not a command queue");
    TRY(check_properties(properties));
    // OpenCL 1.0, 5.1: a change of order waits for the commands already there.
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        TRY(scheduler_finish(command_queue));
    cl_command_queue_properties old = enable ? atomic_fetch_or(&command_queue->properties, properties)
                                             : atomic_fetch_and(&command_queue->properties, ~properties);
    if (old_properties)
        *old_properties = old;
    return CL_SUCCESS;
}

cl_int clFlush(cl_command_queue command_queue)
{
    REQUIRE(is_queue(command_queue), CL_INVALID_COMMAND_QUEUE, "not a command queue");
    scheduler_flush(command_queue);
    return CL_SUCCESS;
}

cl_int clFinish(cl_command_queue command_queue)
{
    REQUIRE(is_queue(command_queue), CL_INVALID_COMMAND_QUEUE, "not a command queue");
    cl_int failure = scheduler_finish(command_queue);
    REQUIRE(failure == CL_SUCCESS, failure, "a command of the queue failed");
    return CL_SUCCESS;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                   const cl_event *event_wait_list, cl_event *event)
{
    REQUIRE(is_queue(command_queue), CL_INVALID_COMMAND_QUEUE, "not a command queue");
    return REPORT(enqueue(command_queue, command_marker(num_events_in_wait_list == 0, false),
                          SUBMISSION(CL_COMMAND_MARKER, false)));
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                    const cl_event *event_wait_list, cl_event *event)
{
    REQUIRE(is_queue(command_queue), CL_INVALID_COMMAND_QUEUE, "not a command queue");
    return REPORT(enqueue(command_queue, command_marker(num_events_in_wait_list == 0, true),
                          SUBMISSION(CL_COMMAND_BARRIER, false)));
}

cl_int clEnqueueMarker(cl_command_queue command_queue, cl_event *event)
{
    REQUIRE(is_queue(command_queue), CL_INVALID_COMMAND_QUEUE, "not a command queue");
    REQUIRE(event, CL_INVALID_VALUE, "the result is NULL");
    return clEnqueueMarkerWithWaitList(command_queue, 0, NULL, event);
}

cl_int clEnqueueBarrier(cl_command_queue command_queue)
{
    return clEnqueueBarrierWithWaitList(command_queue, 0, NULL, NULL);
}

cl_int clEnqueueWaitForEvents(cl_command_queue command_queue, cl_uint num_events, const cl_event *event_list)
{
    REQUIRE(is_queue(command_queue), CL_INVALID_COMMAND_QUEUE, "not a command queue");
    REQUIRE(num_events && event_list, CL_INVALID_VALUE, "the list of events is empty");
    for (cl_uint i = 0; i < num_events; i++)
        REQUIRE(is_event(event_list[i]), CL_INVALID_EVENT, "entry %u is not an event", i);
    return clEnqueueBarrierWithWaitList(command_queue, num_events, event_list, NULL);
}
