// The checks that making an image and using one have in common.
#pragma once

#include "api/memory.h"
#include "state_tracker/image.h"
#include "state_tracker/image_format.h"

bool context_has_images(cl_context context);
bool image_fits_device(const struct als_pipe_image_layout *layout, cl_device_id device);
