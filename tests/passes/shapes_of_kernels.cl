// One kernel for each thing that must vectorize. stays_vectorized.c says what each may cost.

kernel void guarded(global float *out, global const float *in, uint count)
{
    uint i = get_global_id(0);
    if (i > 0 && i < count)
        out[i] = in[i - 1] + in[min(i + 1, count - 1)];
}

kernel void barriers(global int *out, global const int *in)
{
    local int sums[64];
    int id = get_local_id(0);
    sums[id] = in[get_global_id(0)];
    for (int step = 32; step; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step)
            sums[id] += sums[id + step];
    }
    if (id == 0)
        out[get_group_id(0)] = sums[0];
}

kernel void conditional_barrier(global int *data, int rounds)
{
    size_t i = get_global_id(0);
    for (int round = 0; round < rounds; round++) {
        int next = data[i + 1];
        if (data[0] & round)
            barrier(CLK_GLOBAL_MEM_FENCE);
        data[i + 1] = next + round;
    }
}

kernel void inner_loops(global float *c, global const float *a, global const float *b, int n)
{
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

kernel void divergent_loop(global uint *data)
{
    uint x = data[get_global_id(0)], steps = 0;
    while (x > 1) {
        if (x % 7 == 3)
            break;
        x = x & 1 ? 3 * x + 1 : x / (steps % 2 + 2);
        steps++;
    }
    data[get_global_id(0)] = steps;
}

kernel void irreducible(global int *data)
{
    int x = data[get_global_id(0)];
    if (x & 1)
        goto second;
first:
    x = x * 3 - 7;
second:
    x = x / 5 + 1;
    if (x > 10 && x % 3)
        goto first;
    data[get_global_id(0)] = x;
}

kernel void private_array(global float *data, int n)
{
    float window[100];
    for (int i = 0; i < n; i++)
        window[i] = data[get_global_id(0)] * i;
    float sum = 0;
    for (int i = 1; i < n; i++)
        sum += window[i] * window[n - i];
    data[get_global_id(0)] = sum;
}

kernel void short_vectors(global uchar4 *pixels, global const float4 *tints)
{
    size_t i = get_global_id(0);
    float4 colour = convert_float4(pixels[i]).zyxw * tints[i];
    pixels[i] = convert_uchar4_sat_rte(colour / dot(colour, colour));
}

kernel void math_calls(global float *singles, global double *doubles)
{
    size_t i = get_global_id(0);
    singles[i] = exp(singles[i]) + log(singles[i]) + rsqrt(singles[i]);
    doubles[i] = exp(doubles[i]) * floor(doubles[i]);
}

__attribute__((noinline)) int kept(global const int *data, int x)
{
    return x > 0 ? x * data[get_global_id(0)] : 0;
}

kernel void kept_call(global int *data)
{
    data[get_global_id(0)] = kept(data, data[get_global_id(0)]);
}

kernel void lookup(global int *data, global const int *table)
{
    data[get_global_id(0)] = table[data[get_global_id(0)]];
}
