#include "scores.h"

#include <math.h>
#include <stdlib.h>

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double summarize(double *samples, int count, bool best)
{
    qsort(samples, count, sizeof *samples, compare_doubles);
    return best ? samples[0] : (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}

double speed_ratio(const struct row *row, size_t first, size_t last)
{
    double lowest = NAN;
    for (size_t i = first; i <= last; i++) {
        if (row->scores[i].outcome == OUTCOME_RIGHT)
            lowest = fmin(lowest, row->scores[i].value);
    }
    return row->scores[0].outcome == OUTCOME_RIGHT ? lowest / row->scores[0].value : NAN;
}

void mean_add(struct geometric_mean *mean, double value)
{
    if (isnan(value))
        return;
    mean->log_sum += log(value);
    mean->count++;
}

double mean_value(const struct geometric_mean *mean)
{
    return mean->count ? exp(mean->log_sum / mean->count) : NAN;
}
