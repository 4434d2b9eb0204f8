// Images: memory objects with a layout. Rows are linear on every device.
#pragma once

#include "state_tracker/transfers.h"

// `layout` has the pitches of `host_pointer`, or of the parent.
cl_int image_create(cl_context context, cl_mem_flags flags, const struct als_pipe_image_layout *layout,
                    void *host_pointer, cl_mem *image);
cl_int image_create_view(cl_mem parent, cl_mem_flags flags, const struct als_pipe_image_layout *layout,
                         cl_mem *image);

// Slices or layers: an image has at most one of the two.
static inline size_t image_slices(const struct als_pipe_image_layout *layout)
{
    return layout->size[2] * layout->layers;
}

static inline bool is_array_type(cl_mem_object_type type)
{
    return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

static inline bool has_height(cl_mem_object_type type)
{
    return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
           type == CL_MEM_OBJECT_IMAGE3D;
}

static inline bool has_slices(cl_mem_object_type type)
{
    return is_array_type(type) || type == CL_MEM_OBJECT_IMAGE3D;
}
