// Decides between two builds of a kernel, by letting them run its real launches in turn.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum verdict {
    UNDECIDED,
    CHALLENGER_WINS,
    CHALLENGER_LOSES,
};

// Starts as zeros.
struct duel {
    unsigned launches;
    unsigned wins;
    unsigned losses;
    unsigned reliefs;

    float first_items; // of the pair's first launch
    float first_cost;
    float champion_cost; // in its last launch: processor nanoseconds for each work-item
    float ratio;         // of the challenger's cost to that, in the last pair
};

bool is_challengers_turn(const struct duel *duel);
enum verdict record_launch(struct duel *duel, float items, uint64_t nanoseconds);
// For a launch that the challenger was too slow to finish.
enum verdict record_relief(struct duel *duel, float items, uint64_t nanoseconds);
