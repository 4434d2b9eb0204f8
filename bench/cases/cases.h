// The cases, by theme. References compute in double, and each tolerance is derived beside it from the error
// that OpenCL C allows: one rounding for +, - and *, 2.5 ulp for /, 3 ulp for sqrt, exp and log, 4 for sin
// and cos.
#pragma once

#include "plan.h"
#include "shares.h"

struct bench_case {
    const char *name; // also the name of its file in kernels/
    const char *kind;
    void (*prepare)(struct plan *plan);
};

// Each ends with an entry that has no name.
extern const struct bench_case streaming_cases[], stencil_cases[], matrix_cases[], collective_cases[],
    search_cases[], divergent_cases[], arithmetic_cases[], hash_cases[], pixel_cases[], image_cases[];

// Counts through all themes; NULL past the last case.
const struct bench_case *case_at(size_t index);
// The scale at which the case fills a large GPU.
double gpu_scale(const struct bench_case *bench_case);

// Short forms for a launch's arguments, in a function that has a `plan`.
#define BUFFER(data) buffer_argument(plan, data)
#define IMAGE(data, image) image_argument(plan, data, image)
#define LOCAL(size) local_argument(size)
#define INT(value) int_argument(value)
#define FLOAT(value) float_argument(value)
#define DOUBLE(value) double_argument(value)
#define LAUNCH(...) plan_launch(plan, (struct launch){__VA_ARGS__})
