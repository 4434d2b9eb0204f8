// Launches are compared in pairs, in the order AB BA, so that work which grows, shrinks or alternates favours
// neither. The challenger must win nearly every pair: where the noise is greater than its lead, nothing
// changes.

#include "pipe_drivers/cpu/duel.h"

enum {
    WINS_NEEDED = 6,
    WINS_NEEDED_IF_LONG = 3,
    LONG_NANOSECONDS = 30000000,
    LOSSES_ALLOWED = 1,
    // Launches of ever different sizes cannot be compared.
    MAX_LAUNCHES = 64,
};

#define LEAD_NEEDED 0.975F
#define SIZE_TOLERANCE 1.1F

bool is_challengers_turn(const struct duel *duel)
{
    return (duel->launches + 1) & 2;
}

enum verdict record_launch(struct duel *duel, float items, uint64_t nanoseconds)
{
    float cost = (float)nanoseconds / items;
    bool challenged = is_challengers_turn(duel);
    if (!challenged)
        duel->champion_cost = cost;
    if (duel->launches++ % 2 == 0) {
        duel->first_items = items;
        duel->first_cost = cost;
        return UNDECIDED;
    }
    if (items < duel->first_items * SIZE_TOLERANCE && duel->first_items < items * SIZE_TOLERANCE) {
        duel->ratio = challenged ? cost / duel->first_cost : duel->first_cost / cost;
        duel->wins += duel->ratio < LEAD_NEEDED;
        duel->losses += !(duel->ratio < LEAD_NEEDED);
    }
    if (duel->losses > LOSSES_ALLOWED || duel->launches >= MAX_LAUNCHES)
        return CHALLENGER_LOSES;
    return duel->wins >= (nanoseconds >= LONG_NANOSECONDS ? WINS_NEEDED_IF_LONG : WINS_NEEDED)
               ? CHALLENGER_WINS
               : UNDECIDED;
}

// A thread's clock runs on through page faults and a hypervisor's use of the core, which can outlast a short
// launch. So the first relief in one only loses the pair.
enum verdict record_relief(struct duel *duel, float items, uint64_t nanoseconds)
{
    if (duel->reliefs++ == 0 && duel->champion_cost * items < LONG_NANOSECONDS)
        return record_launch(duel, items, nanoseconds);
    duel->ratio = (float)nanoseconds / items / duel->champion_cost;
    return CHALLENGER_LOSES;
}
