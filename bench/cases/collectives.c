// Cases whose work-items cooperate through local memory.
#include "cases.h"

#include <stdlib.h>

enum {
    GROUP = 256,
    TREE_LEVELS = 8,
    BLOCK = 2 * GROUP
};

static void reduce_tree(struct plan *plan)
{
    int count = scaled(plan, 2000000, 1), groups = (count + GROUP - 1) / GROUP;
    float *in = random_floats(plan, count, 0, 1);
    float *sums = expect_floats(plan, groups, roundings(TREE_LEVELS));
    for (int group = 0; group < groups; group++) {
        double sum = 0;
        for (int i = group * GROUP; i < (group + 1) * GROUP && i < count; i++)
            sum += in[i];
        sums[group] = (float)sum;
    }
    LAUNCH("reduce_tree", {count}, {GROUP},
           {BUFFER(sums), BUFFER(in), LOCAL(GROUP * sizeof(float)), INT(count)});
}

static void dot_product(struct plan *plan)
{
    int count = scaled(plan, 2000000, 1), groups = scaled(plan, 120, 1), items = groups * GROUP;
    int terms = (count + items - 1) / items;
    float *a = random_floats(plan, count, 0, 1);
    float *b = random_floats(plan, count, 0, 1);
    float *sums = expect_floats(plan, groups, roundings(terms + TREE_LEVELS));
    double *exact = plan_allocate(plan, groups * sizeof *exact);
    for (int i = 0; i < count; i++)
        exact[i / GROUP % groups] += (double)a[i] * b[i];
    for (int group = 0; group < groups; group++)
        sums[group] = (float)exact[group];
    LAUNCH("dot_product", {items}, {GROUP},
           {BUFFER(sums), BUFFER(a), BUFFER(b), LOCAL(GROUP * sizeof(float)), INT(count)});
}

static void scan(struct plan *plan)
{
    int count = scaled(plan, 1 << 20, BLOCK), blocks = count / BLOCK;
    uint32_t *in = random_bytes(plan, count * sizeof *in);
    uint32_t *out = expect_words(plan, count);
    for (int i = 1; i < count; i++)
        out[i] = out[i - 1] + in[i - 1];
    struct argument totals = scratch_argument(plan, blocks * sizeof(uint32_t));
    LAUNCH("scan_blocks", {count / 2}, {GROUP}, {BUFFER(out), totals, BUFFER(in)});
    LAUNCH("scan_totals", {GROUP}, {GROUP}, {totals, INT(blocks)});
    LAUNCH("add_totals", {count}, {GROUP}, {BUFFER(out), totals});
}

static int compare_words(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static void bitonic_sort(struct plan *plan)
{
    int count = BLOCK;
    while (count < scaled(plan, 1 << 16, 1))
        count *= 2;
    uint32_t *sorted = expect_words(plan, count);
    uint32_t *keys = plan_initial(plan, sorted);
    for (int i = 0; i < count; i++)
        sorted[i] = keys[i] = random_word(plan);
    qsort(sorted, count, sizeof *sorted, compare_words);

    LAUNCH("bitonic_local", {count / 2}, {GROUP}, {BUFFER(keys), INT(2), INT(BLOCK)});
    for (int length = 2 * BLOCK; length <= count; length *= 2) {
        for (int stride = length / 2; stride >= BLOCK; stride /= 2)
            LAUNCH("bitonic_global", {count / 2}, {GROUP}, {BUFFER(keys), INT(length), INT(stride)});
        LAUNCH("bitonic_local", {count / 2}, {GROUP}, {BUFFER(keys), INT(length), INT(length)});
    }
}

static void histogram(struct plan *plan)
{
    int count = scaled(plan, 3000000, 1), items = scaled(plan, 16384, GROUP);
    uint8_t *data = random_bytes(plan, count);
    uint32_t *bins = expect_words(plan, 256);
    plan_initial(plan, bins);
    for (int i = 0; i < count; i++)
        bins[data[i]]++;
    LAUNCH("histogram", {items}, {GROUP}, {BUFFER(bins), BUFFER(data), INT(count)});
}

const struct bench_case collective_cases[] = {
    {"reduce_tree", "reduction", reduce_tree},
    {"dot_product", "grid-stride loop, then reduction", dot_product},
    {"scan", "prefix sum, three kernels", scan},
    {"bitonic_sort", "sort, many launches", bitonic_sort},
    {"histogram", "histogram, local atomics", histogram},
    {0},
};
