// The checks that making an image and using one have in common.
#pragma once

#include "api/memory.h"
#include "state_tracker/image.h"
#include "state_tracker/image_format.h"

bool context_has_images(cl_context context);
bool image_fits_device(const struct als_pipe_image_layout *layout, cl_device_id device);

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
