#include "cases.h"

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
