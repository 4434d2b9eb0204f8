// An image as CPU kernels see it. Read both as C and as OpenCL C.
#pragma once

struct als_cpu_image {
    unsigned long address;
    unsigned long row_pitch;
    unsigned long slice_pitch;
    unsigned size[3];
    unsigned layers;
    unsigned channel_order; // a cl_channel_order
    unsigned channel_type;  // a cl_channel_type
};
