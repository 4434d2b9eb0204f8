// The other side of descriptor_of and bits_of; see image.h.

const global void *__als_image_descriptor(const global void *image)
{
    return image;
}

uint __als_sampler_bits(constant void *sampler)
{
    return (uint)(ulong)sampler;
}
