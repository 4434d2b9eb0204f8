#include "cases.h"

#include <string.h>

const struct bench_case *case_at(size_t index)
{
    static const struct bench_case *const themes[] = {
        streaming_cases, stencil_cases,    matrix_cases, collective_cases, search_cases,
        divergent_cases, arithmetic_cases, hash_cases,   pixel_cases,      image_cases,
    };
    for (size_t i = 0; i < sizeof themes / sizeof themes[0]; i++) {
        for (const struct bench_case *entry = themes[i]; entry->name; entry++) {
            if (index-- == 0)
                return entry;
        }
    }
    return NULL;
}

// Each case then has about as many work-items as such a GPU holds, or many more, and those that stream have
// several times more data than its cache.
double gpu_scale(const struct bench_case *bench_case)
{
    static const struct {
        const char *name;
        double scale;
    } exceptions[] = {
        {"saxpy", 16},         {"lerp_float4", 16},  {"particles", 16},  {"jacobi_2d", 16},
        {"heat_3d", 16},       {"rgb_to_grey", 16},  {"image_blur", 16}, {"image_volume", 16},
        {"gemv_rows", 48},     {"column_means", 48}, {"gemm_naive", 64}, {"gemm_tiled", 64},
        {"gemm_blocked", 64},  {"bitonic_sort", 64}, {"histogram", 64},  {"binary_search", 64},
        {"string_search", 64}, {"ray_tracer", 64},   {"fft", 64},        {"nbody", 10000},
    };
    for (size_t i = 0; i < sizeof exceptions / sizeof exceptions[0]; i++) {
        if (strcmp(bench_case->name, exceptions[i].name) == 0)
            return exceptions[i].scale;
    }
    return 32;
}
