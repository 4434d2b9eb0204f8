#include "state_tracker/image.h"
#include "state_tracker/image_format.h"

static void set_layout(cl_mem memory, const struct als_pipe_image_layout *layout)
{
    memory->type = layout->type;
    memory->image = *layout;
}

static size_t align_row(cl_context context, size_t bytes)
{
    size_t alignment = 1;
    for (cl_uint i = 0; i < context->root_count; i++)
        if (context->roots[i]->caps->images.row_alignment_bytes > alignment)
            alignment = context->roots[i]->caps->images.row_alignment_bytes;
    return (bytes + alignment - 1) / alignment * alignment;
}

cl_int image_create(cl_context context, cl_mem_flags flags, const struct als_pipe_image_layout *layout,
                    void *host_pointer, cl_mem *image)
{
    size_t extent[3] = {layout->size[0] * format_pixel_bytes(layout->format), layout->size[1],
                        image_slices(layout)};
    bool is_in_place = flags & CL_MEM_USE_HOST_PTR;
    struct als_pipe_image_layout own = *layout;
    if (!is_in_place) {
        own.row_pitch = has_height(layout->type) ? align_row(context, extent[0]) : extent[0];
        own.slice_pitch = own.row_pitch * extent[1];
    }
    cl_int error =
        memory_create(context, flags, own.slice_pitch * extent[2], is_in_place ? host_pointer : NULL, image);
    if (error != CL_SUCCESS)
        return error;
    set_layout(*image, &own);
    if (flags & CL_MEM_COPY_HOST_PTR)
        copy_box(memory_host_address(*image), &(struct als_pipe_box){0, own.row_pitch, own.slice_pitch},
                 host_pointer, &(struct als_pipe_box){0, layout->row_pitch, layout->slice_pitch}, extent);
    return CL_SUCCESS;
}

cl_int image_create_view(cl_mem parent, cl_mem_flags flags, const struct als_pipe_image_layout *layout,
                         cl_mem *image)
{
    cl_int error = memory_create_view(parent, flags, 0, layout->slice_pitch, image);
    if (error == CL_SUCCESS)
        set_layout(*image, layout);
    return error;
}
