// Dense and sparse linear algebra. All data are positive, so a sum of n products errs by at most n roundings.
#include "cases.h"

// Each work-item computes `work` by `work` elements.
static void matrix_product(struct plan *plan, int side, int work)
{
    size_t n = side;
    float *a = random_floats(plan, n * n, 0, 1);
    float *b = random_floats(plan, n * n, 0, 1);
    float *c = expect_floats(plan, n * n, roundings(side));
    double *all_sums = plan_allocate(plan, MAX_SHARES * n * sizeof *all_sums);
    FOR_SHARED (plan, size_t, row, n) {
        double *sums = all_sums + share.number * n;
        for (size_t k = 0; k < n; k++) {
            for (size_t column = 0; column < n; column++)
                sums[column] += (double)a[row * n + k] * b[k * n + column];
        }
        for (size_t column = 0; column < n; column++) {
            c[row * n + column] = (float)sums[column];
            sums[column] = 0;
        }
    }
    LAUNCH(plan->program, {n / work, n / work}, {16, 16}, {BUFFER(c), BUFFER(a), BUFFER(b), INT(side)});
}

static void gemm_naive(struct plan *plan)
{
    matrix_product(plan, scaled_side(plan, 340, 3, 1), 1);
}

static void gemm_tiled(struct plan *plan)
{
    matrix_product(plan, scaled_side(plan, 432, 3, 16), 1);
}

static void gemm_blocked(struct plan *plan)
{
    matrix_product(plan, scaled_side(plan, 512, 3, 64), 4);
}

static void gemv_rows(struct plan *plan)
{
    int rows = scaled(plan, 6000, 1), columns = 1000;
    float *matrix = random_floats(plan, (size_t)rows * columns, 0, 1);
    float *x = random_floats(plan, columns, 0, 1);
    float *y = expect_floats(plan, rows, roundings(columns));
    FOR_SHARED (plan, int, row, rows) {
        double sum = 0;
        for (int j = 0; j < columns; j++)
            sum += (double)matrix[(size_t)row * columns + j] * x[j];
        y[row] = (float)sum;
    }
    LAUNCH("gemv_rows", {rows}, {64}, {BUFFER(y), BUFFER(matrix), BUFFER(x), INT(rows), INT(columns)});
}

static void column_means(struct plan *plan)
{
    int rows = 1000, columns = scaled(plan, 6000, 1);
    float *matrix = random_floats(plan, (size_t)rows * columns, 0, 1);
    float *means = expect_floats(plan, columns, roundings(rows + 5));
    double *sums = plan_allocate(plan, columns * sizeof *sums);
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++)
            sums[column] += matrix[row * columns + column];
    }
    for (int column = 0; column < columns; column++)
        means[column] = (float)(sums[column] / rows);
    LAUNCH("column_means", {columns}, {256}, {BUFFER(means), BUFFER(matrix), INT(rows), INT(columns)});
}

// A column in a band around the diagonal, as a mesh gives.
static int32_t random_column(struct plan *plan, int row, int rows)
{
    enum {
        BAND = 4096
    };
    return (int32_t)((row + random_word(plan) % BAND) % rows);
}

static void spmv_csr(struct plan *plan)
{
    enum {
        LONGEST_ROW = 32
    };
    int rows = scaled(plan, 150000, 1);
    int32_t *starts = plan_input(plan, (rows + 1) * sizeof *starts);
    for (int row = 0; row < rows; row++)
        starts[row + 1] = starts[row] + 1 + (int32_t)(random_word(plan) % LONGEST_ROW);
    int32_t *columns = plan_input(plan, starts[rows] * sizeof *columns);
    float *values = random_floats(plan, starts[rows], 0, 1);
    float *x = random_floats(plan, rows, 0, 1);
    float *y = expect_floats(plan, rows, roundings(LONGEST_ROW));
    for (int row = 0; row < rows; row++) {
        double sum = 0;
        for (int j = starts[row]; j < starts[row + 1]; j++) {
            columns[j] = random_column(plan, row, rows);
            sum += (double)values[j] * x[columns[j]];
        }
        y[row] = (float)sum;
    }
    LAUNCH("spmv_csr", {rows}, {128},
           {BUFFER(y), BUFFER(starts), BUFFER(columns), BUFFER(values), BUFFER(x), INT(rows)});
}

static void spmv_ell(struct plan *plan)
{
    enum {
        SLOTS = 16
    };
    int rows = scaled(plan, 150000, 1);
    int32_t *columns = plan_input(plan, (size_t)rows * SLOTS * sizeof *columns);
    float *values = random_floats(plan, (size_t)rows * SLOTS, 0, 1);
    float *x = random_floats(plan, rows, 0, 1);
    float *y = expect_floats(plan, rows, roundings(SLOTS));
    for (int row = 0; row < rows; row++) {
        int length = SLOTS - (int)(random_word(plan) % (SLOTS / 2));
        double sum = 0;
        for (int slot = 0; slot < SLOTS; slot++) {
            int j = slot * rows + row;
            columns[j] = slot < length ? random_column(plan, row, rows) : -1;
            if (slot < length)
                sum += (double)values[j] * x[columns[j]];
        }
        y[row] = (float)sum;
    }
    LAUNCH("spmv_ell", {rows}, {256},
           {BUFFER(y), BUFFER(columns), BUFFER(values), BUFFER(x), INT(rows), INT(SLOTS)});
}

const struct bench_case matrix_cases[] = {
    {"gemm_naive", "matrix product", gemm_naive},
    {"gemm_tiled", "matrix product, local tiles", gemm_tiled},
    {"gemm_blocked", "matrix product, register blocks", gemm_blocked},
    {"gemv_rows", "row walk", gemv_rows},
    {"column_means", "column walk", column_means},
    {"spmv_csr", "sparse product, compressed rows", spmv_csr},
    {"spmv_ell", "sparse product, padded rows", spmv_ell},
    {0},
};
