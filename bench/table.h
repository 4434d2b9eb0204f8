// Prints results row by row: each contender's value, then the subject's speed against each peer and the
// fastest.
#pragma once

#include "scores.h"

enum {
    MAX_COLUMNS = 2 * MAX_CONTENDERS
};

struct table {
    const struct options *options;
    size_t contender_count;
    size_t column_count;
    char titles[MAX_COLUMNS][40];
    struct geometric_mean means[MAX_COLUMNS];
    int row_count;
};

void table_begin(struct table *table, const struct options *options, const char *title,
                 const char *const *labels, size_t contender_count);
void table_add(struct table *table, const struct row *row);
// Values are averaged over the rows that every contender got right, a ratio over the rows that have it.
void table_print_means(const struct table *table);
