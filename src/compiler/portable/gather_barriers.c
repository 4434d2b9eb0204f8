// Sends all barriers through one, where work-items could reach a barrier in different turns of a loop.
//
//     again: if (busy()) goto again;        for (resume = 0;; barrier()) {
//            barrier();                =>       switch (resume) { ... resume = 1; continue; case 1: ... }
//            if (more) goto again;          }
//
// Lanes that run in step come together only where a branch or a loop ends, so on the left some would pass the
// barrier while others are still busy. That needs a loop with a barrier and a way round that avoids it, as
// irreducible loops have once they are given one header. Afterwards each turn of the outer loop is one
// barrier, and no inner loop has any.
#include "compiler/ir/flow.h"
#include "compiler/portable/resume_points.h"
#include "compiler/portable/work_item.h"

#include <stdlib.h>

static bool can_skip_its_barriers(const struct flow *flow, const bool *waits, int header)
{
    int end = flow->nodes[header].end;
    bool *reached = allocate((size_t)flow->count, sizeof(*reached));
    bool has_barrier = false;
    reached[header] = true;
    for (int node = header; node < end; node++) {
        has_barrier |= waits[node];
        const node_list *successors = &flow->nodes[node].successors;
        for (size_t i = 0; flow->nodes[node].block && i < successors->count; i++)
            reached[successors->items[i]] |= reached[node] && !waits[node];
    }
    bool skips = has_barrier && reached[end];
    free(reached);
    return skips;
}

static bool needs_gathering(LLVMValueRef function)
{
    struct flow flow;
    build_flow(&flow, function);
    bool *waits = allocate((size_t)flow.count, sizeof(*waits));
    FOR_EACH_INSTRUCTION (instruction, function) {
        if (is_group_barrier(instruction))
            waits[node_of(&flow, LLVMGetInstructionParent(instruction))] = true;
    }
    bool needed = false;
    for (int node = 0; node < flow.count && !needed; node++)
        needed = flow.nodes[node].end != NO_NODE && can_skip_its_barriers(&flow, waits, node);
    free(waits);
    free_flow(&flow);
    return needed;
}

bool gather_barriers(LLVMValueRef function)
{
    if (!needs_gathering(function))
        return false;
    resume_in_loop(function, (block_list){0});
    return true;
}
