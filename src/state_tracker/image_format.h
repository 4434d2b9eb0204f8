// The layout of a pixel in each image format.
#pragma once

#include "state_tracker/device.h"

#define MAX_PIXEL_BYTES 16

// 0 unless the specification allows this order with this channel type.
size_t format_pixel_bytes(struct als_pipe_format format);
// Converts the colour of clEnqueueFillImage as a kernel's write would.
void format_pack_color(struct als_pipe_format format, const void *color, void *pixel);
// Whether an image of one format may be made from an image of the other.
bool formats_share_layout(struct als_pipe_format first, struct als_pipe_format second);

bool device_supports_format(cl_device_id device, struct als_pipe_format format, cl_mem_object_type type,
                            cl_mem_flags flags);
