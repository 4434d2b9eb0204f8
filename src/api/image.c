// Making images, and the queries about them.
#include "api/image.h"

static bool is_image_type(cl_mem_object_type type)
{
    return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

bool context_has_images(cl_context context)
{
    for (cl_uint i = 0; i < context->root_count; i++)
        if (device_has_images(context->roots[i]))
            return true;
    return false;
}

bool image_fits_device(const struct als_pipe_image_layout *layout, cl_device_id device)
{
    const struct als_pipe_image_caps *caps = &device->caps->images;
    size_t limit = layout->type == CL_MEM_OBJECT_IMAGE3D          ? caps->max_3d_size
                   : layout->type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? caps->max_buffer_pixels
                                                                  : caps->max_2d_size;
    return layout->size[0] <= limit && layout->size[1] <= limit && layout->size[2] <= limit &&
           layout->layers <= caps->max_layers;
}

static cl_int check_support(cl_context context, cl_mem_flags flags,
                            const struct als_pipe_image_layout *layout)
{
    bool fits = false, is_supported = false;
    for (cl_uint i = 0; i < context->root_count; i++) {
        fits |= image_fits_device(layout, context->roots[i]);
        is_supported |= device_supports_format(context->roots[i], layout->format, layout->type, flags);
    }
    REQUIRE(fits, CL_INVALID_IMAGE_SIZE, "the image is larger than any device allows");
    REQUIRE(is_supported, CL_IMAGE_FORMAT_NOT_SUPPORTED,
            "no device has the channel order 0x%x with the type 0x%x for such an image",
            layout->format.channel_order, layout->format.channel_type);
    return CL_SUCCESS;
}

// Fills in all but the pitches.
static cl_int read_shape(const cl_image_format *format, const cl_image_desc *description,
                         struct als_pipe_image_layout *layout)
{
    REQUIRE(format, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is NULL");
    layout->format = (struct als_pipe_format){format->image_channel_order, format->image_channel_data_type};
    REQUIRE(format_pixel_bytes(layout->format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            "the channel order 0x%x with the type 0x%x is no format", format->image_channel_order,
            format->image_channel_data_type);
    REQUIRE(description && is_image_type(description->image_type), CL_INVALID_IMAGE_DESCRIPTOR,
            "no image type is given");
    REQUIRE(!description->num_mip_levels && !description->num_samples, CL_INVALID_IMAGE_DESCRIPTOR,
            "mipmaps and multisampling are not supported");
    cl_mem_object_type type = layout->type = description->image_type;
    layout->size[0] = description->image_width;
    layout->size[1] = has_height(type) ? description->image_height : 1;
    layout->size[2] = type == CL_MEM_OBJECT_IMAGE3D ? description->image_depth : 1;
    layout->layers = is_array_type(type) ? description->image_array_size : 1;
    REQUIRE(layout->size[0] && layout->size[1] && layout->size[2] && layout->layers,
            CL_INVALID_IMAGE_DESCRIPTOR, "the image is empty");
    return CL_SUCCESS;
}

// The sizes are within a device's limits by now, but the pitches may be anything.
static cl_int read_pitches(const cl_image_desc *description, bool has_memory,
                           struct als_pipe_image_layout *layout)
{
    size_t row_pitch = description->image_row_pitch,
           slice_pitch = has_slices(layout->type) ? description->image_slice_pitch : 0;
    REQUIRE(has_memory || (!row_pitch && !slice_pitch), CL_INVALID_IMAGE_DESCRIPTOR,
            "there are pitches but no memory that they describe");
    size_t pixel = format_pixel_bytes(layout->format), row = layout->size[0] * pixel, slice = 0, whole = 0;
    layout->row_pitch = row_pitch ? row_pitch : row;
    REQUIRE(layout->row_pitch >= row && layout->row_pitch % pixel == 0, CL_INVALID_IMAGE_DESCRIPTOR,
            "the row pitch must be a multiple of %zu, and at least %zu", pixel, row);
    REQUIRE(!__builtin_mul_overflow(layout->row_pitch, layout->size[1], &slice), CL_INVALID_IMAGE_DESCRIPTOR,
            "the size of a slice overflows");
    layout->slice_pitch = slice_pitch ? slice_pitch : slice;
    REQUIRE(layout->slice_pitch >= slice && layout->slice_pitch % layout->row_pitch == 0,
            CL_INVALID_IMAGE_DESCRIPTOR, "the slice pitch must be a multiple of %zu, and at least %zu",
            layout->row_pitch, slice);
    REQUIRE(!__builtin_mul_overflow(layout->slice_pitch, image_slices(layout), &whole) &&
                whole <= PTRDIFF_MAX,
            CL_INVALID_IMAGE_DESCRIPTOR, "the size of the image overflows");
    return CL_SUCCESS;
}

static cl_int check_2d_from_buffer(cl_mem buffer, const struct als_pipe_image_layout *layout)
{
    size_t alignment = 0;
    for (cl_uint i = 0; i < buffer->context->root_count; i++) {
        cl_device_id device = buffer->context->roots[i];
        if (device_offers(device, ALS_FEATURE_IMAGE2D_FROM_BUFFER) &&
            device->caps->images.pitch_alignment_pixels > alignment)
            alignment = device->caps->images.pitch_alignment_pixels;
    }
    REQUIRE(alignment, CL_INVALID_OPERATION, "no device makes 2D images from buffers");
    alignment *= format_pixel_bytes(layout->format);
    REQUIRE(layout->row_pitch % alignment == 0 && (uintptr_t)buffer->host_pointer % alignment == 0,
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            "the row pitch and the host pointer must be multiples of %zu bytes", alignment);
    return CL_SUCCESS;
}

static cl_int create_view(cl_mem parent, cl_mem_flags flags, const cl_image_desc *description,
                          struct als_pipe_image_layout *layout, cl_mem *image)
{
    if (parent->type == CL_MEM_OBJECT_BUFFER) {
        cl_image_desc pitches = {
            .image_row_pitch = layout->type == CL_MEM_OBJECT_IMAGE2D ? description->image_row_pitch : 0};
        TRY(read_pitches(&pitches, true, layout));
        if (layout->type == CL_MEM_OBJECT_IMAGE2D)
            TRY(check_2d_from_buffer(parent, layout));
        REQUIRE(layout->slice_pitch <= parent->size, CL_INVALID_IMAGE_DESCRIPTOR,
                "the image takes %zu bytes, and the buffer has %zu", layout->slice_pitch, parent->size);
    } else {
        const struct als_pipe_image_layout *original = &parent->image;
        REQUIRE(layout->size[0] == original->size[0] && layout->size[1] == original->size[1] &&
                    (!description->image_row_pitch || description->image_row_pitch == original->row_pitch),
                CL_INVALID_IMAGE_DESCRIPTOR, "an image made from another must have its size and pitch");
        REQUIRE(formats_share_layout(layout->format, original->format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                "the two images must lay out their pixels alike");
        layout->row_pitch = original->row_pitch;
        layout->slice_pitch = original->slice_pitch;
    }
    return image_create_view(parent, flags, layout, image);
}

static cl_int check_parent(cl_context context, cl_mem parent, cl_mem_object_type type)
{
    if (!parent && type != CL_MEM_OBJECT_IMAGE1D_BUFFER)
        return CL_SUCCESS;
    REQUIRE(parent && is_memory(parent) && parent->context == context, CL_INVALID_IMAGE_DESCRIPTOR,
            "mem_object is not a memory object of this context");
    bool from_buffer = parent->type == CL_MEM_OBJECT_BUFFER;
    REQUIRE(type == CL_MEM_OBJECT_IMAGE2D ? from_buffer || parent->type == type
                                          : from_buffer && type == CL_MEM_OBJECT_IMAGE1D_BUFFER,
            CL_INVALID_IMAGE_DESCRIPTOR, "an image of this type cannot be made from that object");
    return CL_SUCCESS;
}

static cl_int create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *description, void *host_pointer, cl_mem *image)
{
    REQUIRE(is_context(context), CL_INVALID_CONTEXT, "not a context");
    REQUIRE(context_has_images(context), CL_INVALID_OPERATION, "no device of the context has images");
    // The flag is meant for the query of formats, but applications pass the same flags to both.
    cl_mem_flags plain_flags = flags & ~(cl_mem_flags)CL_MEM_KERNEL_READ_AND_WRITE;
    TRY(check_memory_flags(plain_flags));
    struct als_pipe_image_layout layout = {0};
    TRY(read_shape(format, description, &layout));
    cl_mem parent = description->buffer;
    TRY(check_parent(context, parent, layout.type));
    if (parent)
        TRY(check_view_flags(plain_flags, parent));
    TRY(check_host_pointer(flags, host_pointer));
    TRY(check_support(context, flags, &layout));
    if (parent)
        return create_view(parent, flags, description, &layout, image);

    TRY(read_pitches(description, host_pointer, &layout));
    size_t bytes =
        layout.size[0] * format_pixel_bytes(layout.format) * layout.size[1] * image_slices(&layout);
    REQUIRE(bytes <= max_allocation(context), CL_MEM_OBJECT_ALLOCATION_FAILURE,
            "%zu bytes are more than a device can allocate at once", bytes);
    return image_create(context, flags, &layout, host_pointer, image);
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                     const cl_image_desc *image_desc, void *host_ptr, cl_int *errcode_ret)
{
    cl_mem image = NULL;
    TRY_OR_NULL(create_image(context, flags, image_format, image_desc, host_ptr, &image));
    return CREATED(image);
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties,
                                   cl_mem_flags flags, const cl_image_format *image_format,
                                   const cl_image_desc *image_desc, void *host_ptr, cl_int *errcode_ret)
{
    REQUIRE_OR_NULL(!properties || !*properties, CL_INVALID_PROPERTY, "no memory property is supported");
    cl_mem image = NULL;
    TRY_OR_NULL(create_image(context, flags, image_format, image_desc, host_ptr, &image));
    image->has_property_list = properties;
    return CREATED(image);
}

// The calls of OpenCL 1.0 have no descriptor to blame.
static cl_int create_old_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                               const cl_image_desc *description, void *host_pointer, cl_mem *image)
{
    cl_int error = create_image(context, flags, format, description, host_pointer, image);
    REQUIRE(error != CL_INVALID_IMAGE_DESCRIPTOR, CL_INVALID_IMAGE_SIZE,
            "a size is zero, or a pitch does not suit the size and the host pointer");
    return error;
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                       size_t image_width, size_t image_height, size_t image_row_pitch, void *host_ptr,
                       cl_int *errcode_ret)
{
    cl_image_desc description = {CL_MEM_OBJECT_IMAGE2D, image_width, image_height,
                                 .image_row_pitch = image_row_pitch};
    cl_mem image = NULL;
    TRY_OR_NULL(create_old_image(context, flags, image_format, &description, host_ptr, &image));
    return CREATED(image);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                       size_t image_width, size_t image_height, size_t image_depth, size_t image_row_pitch,
                       size_t image_slice_pitch, void *host_ptr, cl_int *errcode_ret)
{
    // Here, unlike in clCreateImage, a depth of 1 is an error.
    cl_image_desc description = {CL_MEM_OBJECT_IMAGE3D,
                                 image_width,
                                 image_height,
                                 image_depth > 1 ? image_depth : 0,
                                 .image_row_pitch = image_row_pitch,
                                 .image_slice_pitch = image_slice_pitch};
    cl_mem image = NULL;
    TRY_OR_NULL(create_old_image(context, flags, image_format, &description, host_ptr, &image));
    return CREATED(image);
}

// The index among the context's roots of the first that supports the format, or their count.
static cl_uint first_supporter(cl_context context, struct als_pipe_format format, cl_mem_object_type type,
                               cl_mem_flags flags)
{
    cl_uint i = 0;
    while (i < context->root_count && !device_supports_format(context->roots[i], format, type, flags))
        i++;
    return i;
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type image_type,
                                  cl_uint num_entries, cl_image_format *image_formats,
                                  cl_uint *num_image_formats)
{
    REQUIRE(is_context(context), CL_INVALID_CONTEXT, "not a context");
    TRY(check_memory_flags(flags & ~(cl_mem_flags)CL_MEM_KERNEL_READ_AND_WRITE));
    REQUIRE(is_image_type(image_type), CL_INVALID_VALUE, "0x%x is not an image type", image_type);
    REQUIRE(!image_formats || num_entries, CL_INVALID_VALUE, "there is no room for a format");
    cl_uint count = 0;
    for (cl_uint root = 0; root < context->root_count; root++) {
        const struct als_pipe_image_caps *caps = &context->roots[root]->caps->images;
        for (size_t i = 0; i < caps->format_count; i++) {
            if (first_supporter(context, caps->formats[i], image_type, flags) != root)
                continue;
            if (image_formats && count < num_entries)
                image_formats[count] =
                    (cl_image_format){caps->formats[i].channel_order, caps->formats[i].channel_type};
            count++;
        }
    }
    if (num_image_formats)
        *num_image_formats = count;
    return CL_SUCCESS;
}

static cl_int image_info(cl_mem image, cl_image_info name, const struct info_reply *reply)
{
    const struct als_pipe_image_layout *layout = &image->image;
    switch (name) {
        INFO_VALUE(CL_IMAGE_FORMAT, cl_image_format,
                   {layout->format.channel_order, layout->format.channel_type});
        INFO_VALUE(CL_IMAGE_ELEMENT_SIZE, size_t, format_pixel_bytes(layout->format));
        INFO_VALUE(CL_IMAGE_ROW_PITCH, size_t, layout->row_pitch);
        INFO_VALUE(CL_IMAGE_SLICE_PITCH, size_t, has_slices(layout->type) ? layout->slice_pitch : 0);
        INFO_VALUE(CL_IMAGE_WIDTH, size_t, layout->size[0]);
        INFO_VALUE(CL_IMAGE_HEIGHT, size_t, has_height(layout->type) ? layout->size[1] : 0);
        INFO_VALUE(CL_IMAGE_DEPTH, size_t, layout->type == CL_MEM_OBJECT_IMAGE3D ? layout->size[2] : 0);
        INFO_VALUE(CL_IMAGE_ARRAY_SIZE, size_t, is_array_type(layout->type) ? layout->layers : 0);
        INFO_VALUE(CL_IMAGE_BUFFER, cl_mem, image->parent);
        INFO_VALUE(CL_IMAGE_NUM_MIP_LEVELS, cl_uint, 0);
        INFO_VALUE(CL_IMAGE_NUM_SAMPLES, cl_uint, 0);
    }
    return reply_unknown(name);
}

cl_int clGetImageInfo(cl_mem image, cl_image_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    REQUIRE(is_image(image), CL_INVALID_MEM_OBJECT, "not an image");
    return REPORT(image_info(image, param_name, INFO_REPLY));
}
