// How a kernel reads an image.
#pragma once

#include "state_tracker/context.h"

#define MAX_SAMPLER_PROPERTIES 7

struct sampler_state {
    cl_bool normalized_coordinates;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
};

struct _cl_sampler {
    struct object object;
    cl_context context;
    struct sampler_state state;
    uint32_t bits;                                               // the CLK_ bits of OpenCL C
    cl_sampler_properties property_list[MAX_SAMPLER_PROPERTIES]; // as the application gave it
    size_t property_bytes;
};

cl_sampler sampler_create(cl_context context, const struct sampler_state *state,
                          const cl_sampler_properties *list, size_t list_bytes);
