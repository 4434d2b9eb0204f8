// Cases bound by floating-point arithmetic and math functions.
#include "cases.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <string.h>

static double normal_cdf(double d)
{
    return 0.5 * erfc(-d * M_SQRT1_2);
}

static void black_scholes(struct plan *plan)
{
    enum {
        HIGHEST_PRICE = 30,
        HIGHEST_STRIKE = 100
    };
    int count = scaled(plan, 1 << 20, 1024);
    float rate = 0.02f, volatility = 0.3f;
    float *prices = random_floats(plan, count, 5, HIGHEST_PRICE);
    float *strikes = random_floats(plan, count, 1, HIGHEST_STRIKE);
    float *years = random_floats(plan, count, 0.25f, 10);
    // The two terms cancel, so the error is relative to them: about 32 roundings, and 7.5e-8 from the
    // kernel's approximation of the distribution.
    struct tolerance tolerance = {.absolute =
                                      (HIGHEST_PRICE + HIGHEST_STRIKE) * (roundings(32).relative + 7.5e-8)};
    float *calls = expect_floats(plan, count, tolerance);
    float *puts = expect_floats(plan, count, tolerance);
    FOR_SHARED (plan, int, i, count) {
        double price = prices[i], t = years[i];
        double spread = volatility * sqrt(t), discounted = strikes[i] * exp(-rate * t);
        double d1 = log(price / discounted) / spread + spread / 2;
        double call = price * normal_cdf(d1) - discounted * normal_cdf(d1 - spread);
        calls[i] = (float)call;
        puts[i] = (float)(call - price + discounted);
    }
    LAUNCH("black_scholes", {count}, {0},
           {BUFFER(calls), BUFFER(puts), BUFFER(prices), BUFFER(strikes), BUFFER(years), FLOAT(rate),
            FLOAT(volatility)});
}

static void softmax(struct plan *plan)
{
    enum {
        GROUP = 128,
        COLUMNS = 1000
    };
    size_t rows = scaled(plan, 1500, 1);
    float *in = random_floats(plan, rows * COLUMNS, -4, 4);
    // A weight errs by 8 roundings from its exponent, which is up to 8, and 6 from exp. So does the sum,
    // which adds 15 of its own. The reciprocal and the product add 6.
    float *out = expect_floats(plan, rows * COLUMNS, roundings(14 + 14 + 15 + 6));
    FOR_SHARED (plan, size_t, row, rows) {
        double weights[COLUMNS], sum = 0;
        for (int i = 0; i < COLUMNS; i++) {
            weights[i] = exp((double)in[row * COLUMNS + i]);
            sum += weights[i];
        }
        for (int i = 0; i < COLUMNS; i++)
            out[row * COLUMNS + i] = (float)(weights[i] / sum);
    }
    LAUNCH("softmax", {rows * GROUP}, {GROUP}, {BUFFER(out), BUFFER(in), INT(COLUMNS)});
}

static double *random_doubles(struct plan *plan, size_t count, double low, double high)
{
    double *values = plan_input(plan, count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = low + (high - low) * random_word(plan) / UINT32_MAX;
    return values;
}

static void haversine(struct plan *plan)
{
    int count = scaled(plan, 500000, 1);
    double latitude = 0.3, longitude = -0.2;
    double *places = random_doubles(plan, 2 * (size_t)count, -1.2, 1.2);
    // `a` errs by 18 ulp and its root by 10. The root is under 0.75, where asin magnifies that by 1.4 and
    // adds 4. The reference, also in double, gets the remaining 6.
    double *distances = expect_doubles(plan, count, (struct tolerance){.relative = 24 * DBL_EPSILON});
    FOR_SHARED (plan, size_t, i, (size_t)count) {
        double north = sin(0.5 * (places[2 * i] - latitude)),
               east = sin(0.5 * (places[2 * i + 1] - longitude));
        double a = north * north + cos(latitude) * cos(places[2 * i]) * east * east;
        distances[i] = 2 * 6371 * asin(sqrt(a));
    }
    LAUNCH("haversine", {count}, {128},
           {BUFFER(distances), BUFFER(places), DOUBLE(latitude), DOUBLE(longitude), INT(count)});
}

static void weibull(struct plan *plan)
{
    int count = scaled(plan, 1 << 19, 256);
    double shape = 1.7, scale = 3;
    double *samples = random_doubles(plan, count, 0.01, 6);
    // pow may err by 16 ulp, once as a factor and once in an exponent of up to 3.3. exp, the other operations
    // and the reference add 16.
    double *densities =
        expect_doubles(plan, count, (struct tolerance){.relative = (16 * 4.3 + 16) * DBL_EPSILON});
    FOR_SHARED (plan, int, i, count) {
        double x = samples[i] / scale, power = pow(x, shape - 1);
        densities[i] = shape / scale * power * exp(-power * x);
    }
    LAUNCH("weibull", {count}, {256}, {BUFFER(densities), BUFFER(samples), DOUBLE(shape), DOUBLE(scale)});
}

static void nbody(struct plan *plan)
{
    enum {
        GROUP = 128,
        PLACES = 2560
    };
    int count = scaled_side(plan, PLACES, 2, GROUP);
    float softening = 0.01f;
    float (*bodies)[4] = (float (*)[4])random_floats(plan, 4 * (size_t)count, 0.1f, 1);
    // Later bodies share the places of the first ones, which keeps the reference quick at any scale.
    for (int i = PLACES; i < count; i++)
        memcpy(bodies[i], bodies[i % PLACES], 3 * sizeof(float));
    double (*sums)[3] = plan_allocate(plan, PLACES * sizeof *sums);
    double largest_partial_sum = 0;
    for (int i = 0; i < count && i < PLACES; i++) {
        for (int j = 0; j < count; j++) {
            double d[3], squared = softening;
            for (int axis = 0; axis < 3; axis++) {
                d[axis] = (double)bodies[j][axis] - bodies[i][axis];
                squared += d[axis] * d[axis];
            }
            double pull = bodies[j][3] / (squared * sqrt(squared));
            for (int axis = 0; axis < 3; axis++) {
                sums[i][axis] += d[axis] * pull;
                if (fabs(sums[i][axis]) > largest_partial_sum)
                    largest_partial_sum = fabs(sums[i][axis]);
            }
        }
    }

    // Terms cancel, so the error is absolute: each addition rounds a partial sum. The terms' own errors,
    // about 30 roundings of a total that is under four times the largest sum, are small beside that.
    struct tolerance tolerance = {.absolute = roundings(count + 4 * 30).relative * largest_partial_sum};
    float *accelerations = expect_floats(plan, 4 * (size_t)count, tolerance);
    for (int i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++)
            accelerations[4 * i + axis] = (float)sums[i % PLACES][axis];
    }
    LAUNCH(
        "nbody", {count}, {GROUP},
        {BUFFER(accelerations), BUFFER(bodies), LOCAL(GROUP * sizeof *bodies), FLOAT(softening), INT(count)});
}

enum {
    FFT_STEPS = 9,
    FFT_POINTS = 1 << FFT_STEPS
};

// Transforms every `stride`th point of `in`, by Cooley and Tukey's recursion.
static void transform(double complex *out, const float *in, size_t stride, const double complex *twiddles)
{
    size_t half = FFT_POINTS / stride / 2;
    if (half == 0) {
        out[0] = in[0] + in[1] * I;
        return;
    }
    transform(out, in, 2 * stride, twiddles);
    transform(out + half, in + 2 * stride, 2 * stride, twiddles);
    for (size_t k = 0; k < half; k++) {
        double complex even = out[k], odd = out[half + k] * twiddles[k * stride];
        out[k] = even + odd;
        out[half + k] = even - odd;
    }
}

static void fft(struct plan *plan)
{
    size_t signals = scaled(plan, 512, 1), floats = signals * FFT_POINTS * 2;
    float *in = random_floats(plan, floats, -1, 1);
    // Each step errs by about 32 roundings, mostly in the twiddle. An output's error is relative to the
    // signal's Euclidean norm, which is under sqrt(2 * points).
    struct tolerance tolerance = {.absolute = roundings(32 * FFT_STEPS).relative * sqrt(2 * FFT_POINTS)};
    float *out = expect_floats(plan, floats, tolerance);
    double complex twiddles[FFT_POINTS / 2], spectrum[FFT_POINTS];
    for (int k = 0; k < FFT_POINTS / 2; k++)
        twiddles[k] = cexp(-2 * M_PI * k / FFT_POINTS * I);
    for (size_t base = 0; base < floats; base += (size_t)FFT_POINTS * 2) {
        transform(spectrum, &in[base], 1, twiddles);
        for (size_t k = 0; k < FFT_POINTS; k++) {
            out[base + 2 * k] = (float)creal(spectrum[k]);
            out[base + 2 * k + 1] = (float)cimag(spectrum[k]);
        }
    }
    LAUNCH("fft", {signals * FFT_POINTS / 2}, {FFT_POINTS / 2}, {BUFFER(out), BUFFER(in)});
}

const struct bench_case arithmetic_cases[] = {
    {"black_scholes", "float exp, log and sqrt", black_scholes},
    {"softmax", "float exp between reductions", softmax},
    {"haversine", "double sin, cos and asin", haversine},
    {"weibull", "double pow and exp", weibull},
    {"nbody", "n-body, local tiles", nbody},
    {"fft", "FFT in local memory", fft},
    {0},
};
