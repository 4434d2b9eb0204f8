// What differs between the work-items of one thread.
#pragma once

#include "compiler/ir/flow.h"
#include "compiler/ptx/plan.h"

// In ascending order.
enum variance {
    SAME,
    BY_PLACE, // follows from the items' ids, so conditions on it mostly agree
    BY_DATA,
};

// The blocks between a branch on which the items may disagree and the block where they meet again.
struct parting {
    node_list region;
    bool may_agree; // the items often agree, and then stay together
};

struct variances {
    struct flow flow;
    struct map of_value;
    struct parting *partings; // by node; a region is empty where the items cannot part
    bool can_merge;
};

// The kernel has the form that normalise_flow gives.
void ptx_find_variances(struct variances *variances, LLVMValueRef kernel, const struct ptx_plan *plan);
void ptx_free_variances(struct variances *variances);

enum variance ptx_variance_of(const struct variances *variances, LLVMValueRef value);
// Where the items that part at a node meet again, or NO_NODE.
int ptx_meeting_of(const struct variances *variances, int node);
