// Compares the driver's own declarations of CUDA with the toolkit's header.
#include "harness/cmocka_includes.h"
#include "pipe_drivers/nvidia/cuda.h"

#include <cuda.h>

static void constants_agree(void **state)
{
    (void)state;
#define COMPARE(ours, theirs, value) assert_int_equal(ours, theirs);
    CUDA_CONSTANTS(COMPARE)
#undef COMPARE
}

#define SAME_SIZE(ours, theirs) assert_int_equal(sizeof(struct ours), sizeof(theirs))
#define SAME_PLACE(ours, our_member, theirs, their_member)                                                   \
    assert_int_equal(offsetof(struct ours, our_member), offsetof(theirs, their_member))

static void memory_structures_agree(void **state)
{
    (void)state;
    SAME_SIZE(cuda_pool_properties, CUmemPoolProps);
    SAME_PLACE(cuda_pool_properties, location.device, CUmemPoolProps, location.id);
    SAME_SIZE(cuda_page_properties, CUmemAllocationProp);
    SAME_PLACE(cuda_page_properties, location.device, CUmemAllocationProp, location.id);
    SAME_SIZE(cuda_access, CUmemAccessDesc);
    SAME_SIZE(cuda_copy, CUDA_MEMCPY3D);
    SAME_PLACE(cuda_copy, from.memory, CUDA_MEMCPY3D, srcMemoryType);
    SAME_PLACE(cuda_copy, from.host, CUDA_MEMCPY3D, srcHost);
    SAME_PLACE(cuda_copy, from.slice_rows, CUDA_MEMCPY3D, srcHeight);
    SAME_PLACE(cuda_copy, to.origin[2], CUDA_MEMCPY3D, dstZ);
    SAME_PLACE(cuda_copy, to.device, CUDA_MEMCPY3D, dstDevice);
    SAME_PLACE(cuda_copy, to.array, CUDA_MEMCPY3D, dstArray);
    SAME_PLACE(cuda_copy, to.row_pitch, CUDA_MEMCPY3D, dstPitch);
    SAME_PLACE(cuda_copy, extent, CUDA_MEMCPY3D, WidthInBytes);
}

static void texture_structures_agree(void **state)
{
    (void)state;
    SAME_SIZE(cuda_array_shape, CUDA_ARRAY3D_DESCRIPTOR);
    SAME_PLACE(cuda_array_shape, flags, CUDA_ARRAY3D_DESCRIPTOR, Flags);
    SAME_SIZE(cuda_texels, CUDA_RESOURCE_DESC);
    SAME_PLACE(cuda_texels, array, CUDA_RESOURCE_DESC, res.array.hArray);
    SAME_PLACE(cuda_texels, width, CUDA_RESOURCE_DESC, res.linear.sizeInBytes);
    SAME_PLACE(cuda_texels, channels, CUDA_RESOURCE_DESC, res.pitch2D.numChannels);
    SAME_PLACE(cuda_texels, row_pitch, CUDA_RESOURCE_DESC, res.pitch2D.pitchInBytes);
    SAME_SIZE(cuda_sampling, CUDA_TEXTURE_DESC);
    SAME_PLACE(cuda_sampling, flags, CUDA_TEXTURE_DESC, flags);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_agree),
        cmocka_unit_test(memory_structures_agree),
        cmocka_unit_test(texture_structures_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
