// Chooses how many work-items a thread takes on, and which.
#include "compiler/ir/build.h"
#include "compiler/ir/call_graph.h"
#include "compiler/ptx/launch_block.h"
#include "compiler/ptx/layout.h"
#include "compiler/ptx/passes.h"
#include "compiler/ptx/variance.h"

// In instructions.
#define KERNEL_LIMIT 4000
#define MERGED_LIMIT 30000

static const struct ptx_merging unmerged = {false, {1, 1, 1}};

static size_t block_size(LLVMBasicBlockRef block)
{
    size_t size = 0;
    FOR_EACH_IN_BLOCK (instruction, block)
        size++;
    return size;
}

static size_t merged_size(LLVMValueRef kernel, const struct variances *variances, const struct ptx_plan *plan)
{
    size_t size = instruction_count(kernel);
    for (int node = 0; node < variances->flow.count; node++) {
        const node_list *region = &variances->partings[node].region;
        for (size_t i = 0; i < region->count; i++)
            size += block_size(variances->flow.nodes[region->items[i]].block);
    }
    return size * ptx_item_count(&plan->merging);
}

static bool is_possible(LLVMValueRef kernel, struct ptx_plan *plan, struct ptx_merging merging)
{
    plan->merging = merging;
    if (ptx_item_count(&merging) == 1 || !ptx_can_lay_out(plan))
        return false;
    ptx_lay_out(plan);
    normalise_flow(kernel);
    struct variances variances;
    ptx_find_variances(&variances, kernel, plan);
    bool possible = variances.can_merge && merged_size(kernel, &variances, plan) <= MERGED_LIMIT;
    ptx_free_variances(&variances);
    return possible;
}

void ptx_choose_merging(LLVMValueRef kernel, struct ptx_plan *plan)
{
    const struct als_ptx_variant *variant = plan->variant;
    struct ptx_merging wanted = {variant->merging == ALS_PTX_MERGE_GROUPS, {1, 1, 1}};
    for (unsigned d = 0; d < 2 && variant->merging != ALS_PTX_MERGE_BEST; d++)
        wanted.items[d] = variant->items[d] && ptx_known_global_size(plan, d) != 1 ? variant->items[d] : 1;
    if (instruction_count(kernel) > KERNEL_LIMIT || !is_possible(kernel, plan, wanted))
        plan->merging = unmerged;
    ptx_lay_out(plan);
}
