#include "state_tracker/sampler.h"

#include <string.h>

static void destroy_sampler(void *object)
{
    object_release(((cl_sampler)object)->context);
}

static uint32_t sampler_bits(const struct sampler_state *state)
{
    // The addressing modes come in the same order in the API and in OpenCL C.
    return (state->normalized_coordinates ? 0x1 : 0) | (state->addressing - CL_ADDRESS_NONE) << 1 |
           (state->filter == CL_FILTER_LINEAR ? 0x20 : 0x10);
}

cl_sampler sampler_create(cl_context context, const struct sampler_state *state,
                          const cl_sampler_properties *list, size_t list_bytes)
{
    cl_sampler sampler = object_create(OBJECT_SAMPLER, sizeof *sampler, destroy_sampler);
    if (!sampler)
        return NULL;
    sampler->context = object_retain(context);
    sampler->state = *state;
    sampler->bits = sampler_bits(state);
    sampler->property_bytes = list_bytes;
    if (list_bytes)
        memcpy(sampler->property_list, list, list_bytes);
    return sampler;
}
