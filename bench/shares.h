// Spreads a loop over the processors. Each share runs in a process of its own, so its body may change only
// the plan's memory, which they all have in common.
#pragma once

#include "plan.h"

enum {
    MAX_SHARES = 64
};

struct share {
    size_t first, end;
    int number; // 0 in the first process
    bool is_running;
};

// Only a plan at a large scale is worth the processes.
struct share begin_shares(const struct plan *plan, size_t count);
// Returns in the first process alone, once all have ended.
void end_shares(struct share *share);

// for (type index = 0; index < count; index++), in no order.
#define FOR_SHARED(plan, type, index, count)                                                                 \
    for (struct share share = begin_shares(plan, count); share.is_running; end_shares(&share))               \
        for (type index = (type)share.first; (index) < (type)share.end; (index)++)
