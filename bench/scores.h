// The results of a race, and the figures derived from them. Contender 0 is the subject, and lower values are
// better.
#pragma once

#include "options.h"

enum outcome {
    OUTCOME_RIGHT,
    OUTCOME_WRONG,
    OUTCOME_FAILED,
};

struct score {
    enum outcome outcome;
    double value; // means nothing unless the outcome is right
};

struct row {
    const char *name;
    struct score scores[MAX_CONTENDERS];
};

// Sorts the samples, and returns the least or the median.
double summarize(double *samples, int count, bool best);

// The lowest value among the contenders from `first` to `last` that were right, over the subject's. NaN if
// the subject or all of those were not.
double speed_ratio(const struct row *row, size_t first, size_t last);

// All zeros is empty.
struct geometric_mean {
    double log_sum;
    int count;
};

// Leaves out a NaN.
void mean_add(struct geometric_mean *mean, double value);
// NaN if empty.
double mean_value(const struct geometric_mean *mean);
