// An image as CPU kernels see it. Read both as C and as OpenCL C.
#pragma once

#ifdef __OPENCL_C_VERSION__
#define ALS_CPU_GLOBAL global
#else
#define ALS_CPU_GLOBAL
#endif

// What the bits of a channel stand for.
enum als_cpu_encoding {
    ALS_CPU_UNORM,
    ALS_CPU_SNORM,
    ALS_CPU_SRGB,
    ALS_CPU_HALF,
    ALS_CPU_FLOAT,
    ALS_CPU_UNSIGNED,
    ALS_CPU_SIGNED,
};

// Where the bytes of als_cpu_image.traits begin.
enum als_cpu_image_trait {
    ALS_CPU_PIXEL_BYTES = 0,
    ALS_CPU_ENCODING = 8,
    ALS_CPU_IS_SMALL = 16, // 1 if an int can hold the offset of every pixel
};

struct als_cpu_image {
    ALS_CPU_GLOBAL char *address;
    unsigned long row_pitch;
    unsigned long slice_pitch;
    int size[3];            // the layers of any array count as its third dimension
    unsigned channel_order; // a cl_channel_order
    unsigned channel_type;  // a cl_channel_type

    // Reads and writes go by these three alone. The first two have a byte for each of red, green, blue and
    // alpha, from the lowest: which bits of the pixel hold it. A component that is not stored has width 0.
    unsigned positions;
    unsigned widths;
    unsigned traits;
};
