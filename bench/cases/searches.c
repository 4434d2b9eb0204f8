// Searches. All results are exact.
#include "cases.h"

#include <math.h>
#include <string.h>

static void binary_search(struct plan *plan)
{
    enum {
        LENGTH = 100000,
        WIDEST_GAP = 1000
    };
    int count = scaled(plan, 1 << 18, 1024);
    uint32_t *sorted = plan_input(plan, LENGTH * sizeof *sorted);
    for (int i = 1; i < LENGTH; i++)
        sorted[i] = sorted[i - 1] + 1 + random_word(plan) % WIDEST_GAP;
    uint32_t *keys = plan_input(plan, count * sizeof *keys);
    uint32_t *positions = expect_words(plan, count);
    for (int i = 0; i < count; i++) {
        // Choose the answer, then a key in the gap before it.
        uint32_t position = 1 + random_word(plan) % (LENGTH - 1);
        positions[i] = position;
        keys[i] = sorted[position] - random_word(plan) % (sorted[position] - sorted[position - 1]);
    }
    LAUNCH("binary_search", {count}, {0}, {BUFFER(positions), BUFFER(sorted), BUFFER(keys), INT(LENGTH)});
}

// Squared distances between such coordinates are exact in float, so even ties fall the same way everywhere.
static float *random_whole_numbers(struct plan *plan, size_t count)
{
    float *values = plan_input(plan, count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(random_word(plan) >> 24);
    return values;
}

static void nearest_centre(struct plan *plan)
{
    enum {
        CENTRES = 32,
        FEATURES = 12
    };
    int count = scaled(plan, 100000, 1);
    float *points = random_whole_numbers(plan, (size_t)count * FEATURES);
    float *centres = random_whole_numbers(plan, (size_t)CENTRES * FEATURES);
    uint32_t *labels = expect_words(plan, count);
    FOR_SHARED (plan, int, point, count) {
        double nearest = INFINITY;
        for (int centre = 0; centre < CENTRES; centre++) {
            double squared = 0;
            for (int f = 0; f < FEATURES; f++) {
                double difference = points[f * count + point] - centres[centre * FEATURES + f];
                squared += difference * difference;
            }
            if (squared < nearest) {
                nearest = squared;
                labels[point] = centre;
            }
        }
    }
    LAUNCH("nearest_centre", {count}, {256},
           {BUFFER(labels), BUFFER(points), BUFFER(centres), INT(count), INT(CENTRES), INT(FEATURES)});
}

static void string_search(struct plan *plan)
{
    enum {
        PATTERN_LENGTH = 6
    };
    int length = scaled(plan, 3000000, 1) + PATTERN_LENGTH;
    char *text = plan_input(plan, length);
    for (int i = 0; i < length; i++)
        text[i] = "ACGT"[random_word(plan) >> 30];
    char *pattern =
        memcpy(plan_input(plan, PATTERN_LENGTH), &text[length / 2 - PATTERN_LENGTH / 2], PATTERN_LENGTH);
    uint32_t *found = expect_words(plan, 2);
    plan_initial(plan, found);
    for (int start = 0; start + PATTERN_LENGTH <= length; start++) {
        if (memcmp(&text[start], pattern, PATTERN_LENGTH) == 0) {
            found[0]++;
            found[1] = start;
        }
    }
    LAUNCH("string_search", {length}, {256},
           {BUFFER(found), BUFFER(text), BUFFER(pattern), INT(length), INT(PATTERN_LENGTH)});
}

const struct bench_case search_cases[] = {
    {"binary_search", "search, dependent loads", binary_search},
    {"nearest_centre", "search, k-means assignment", nearest_centre},
    {"string_search", "search, early exits, global atomics", string_search},
    {0},
};
