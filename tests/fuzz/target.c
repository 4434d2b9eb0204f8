#include "target.h"

size_t accepted_inputs;

const struct als_program *sample_program(void)
{
    static struct als_argument_info arguments[] = {
        {ALS_ARGUMENT_VALUE, 12, 4, .name = "value", .type_name = "struct s"},
        {ALS_ARGUMENT_GLOBAL, 8, 8, .name = "p", .type_name = "int*"},
        {ALS_ARGUMENT_IMAGE, 8, 8, 0x11a0, 0, 0x10f1, "i", "image2d_t"},
    };
    static struct als_kernel_info kernels[] = {
        {"first", "reqd_work_group_size(2,1,1)", ALS_KERNEL_SEES_GROUPS, {2, 1, 1}, 8, 64, 16, 3, arguments},
        {"second", "", ALS_KERNEL_INITIALIZER},
    };
    static const struct als_program program = {
        ALS_PROGRAM_EXECUTABLE, "cpu", "-w", {"BC..", 4}, 8, 2, kernels};
    return &program;
}

void reseal(struct als_bytes *input, size_t offset)
{
    size_t end = offset + sizeof(struct digest);
    if (input->size >= end)
        memcpy(input->data + offset, digest_of(input->data + end, input->size - end).bytes,
               sizeof(struct digest));
}
