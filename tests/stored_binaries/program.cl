// The source of the stored binaries. Between them the kernels have every kind of argument and every part of a
// binary. Add to this file, but keep what is here: older binaries are held to the same results.

typedef struct {
    char offset;
    long factor;
} line;

constant int primes[] = {2, 3, 5, 7};
global int calls = 40;

kernel void k(global int *result)
{
    *result = ++calls + (int)rint(exp2((float)primes[calls % 4]));
    if (*result < 0)
        printf("never %d\n", *result);
}

kernel __attribute__((reqd_work_group_size(8, 1, 1))) void
reverse(global long *values, constant int *addend, local long *copy, line f, global int *total)
{
    local int sum;
    size_t i = get_local_id(0);
    copy[i] = values[get_global_id(0)] * f.factor + f.offset + *addend;
    if (i == 0)
        sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    values[get_global_id(0)] = copy[7 - i];
    atomic_add(&sum, work_group_reduce_max((int)i));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i == 0)
        atomic_add(total, sum);
}

kernel void blend(global float4 *result, read_only image2d_t image, sampler_t sampler)
{
    const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    *result = read_imagef(image, sampler, (float2)(1, 0.5f)) + read_imagef(image, nearest, (int2)(9, 0));
}
