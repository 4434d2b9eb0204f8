// Stand-ins for the slots of the ICD table whose functions the OpenCL headers do not declare on Linux. Each
// has the shape that a family of Direct3D and DirectX calls shares, and refuses.
#pragma once

#include <CL/cl.h>

cl_int refuse_direct3d_devices(cl_platform_id platform, cl_uint source, void *object, cl_uint set,
                               cl_uint num_entries, cl_device_id *devices, cl_uint *num_devices);
cl_int refuse_media_devices(cl_platform_id platform, cl_uint adapter_count, cl_uint *adapter_types,
                            void *adapters, cl_uint set, cl_uint num_entries, cl_device_id *devices,
                            cl_uint *num_devices);
cl_mem refuse_direct3d_buffer(cl_context context, cl_mem_flags flags, void *resource, cl_int *errcode_ret);
cl_mem refuse_direct3d_texture(cl_context context, cl_mem_flags flags, void *resource, cl_uint subresource,
                               cl_int *errcode_ret);
cl_mem refuse_media_surface(cl_context context, cl_mem_flags flags, cl_uint adapter_type, void *surface,
                            cl_uint plane, cl_int *errcode_ret);
// Serves every call that acquires or releases objects shared with another API.
cl_int refuse_shared_objects(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                             cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                             cl_event *event);
