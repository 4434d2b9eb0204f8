// Keeps the lanes of a gang from waiting for each other at a lock.
//
//     while (!try_lock()) yield(); work(); unlock();   =>   do { got = try_lock();
//                                                                 if (got) { work(); unlock(); }
//                                                                 else yield(); } while (!got);
//
// Lanes that leave a loop wait at its exit for the rest, so the one with the lock would never release it.
// Here those that failed skip ahead instead, and go back only once the others have run as far as they can
// without them: to the next barrier, sub-group operation or waiting loop. A work-item does the same things in
// the same order. Only kernels with sub-group operations need this; the others wait in scalar code. Needs
// normalise_flow.
#include "compiler/bindings/surgery.h"
#include "compiler/cpu/context.h"
#include "compiler/cpu/passes.h"
#include "compiler/ir/build.h"
#include "compiler/ir/call_graph.h"
#include "compiler/ir/flow.h"
#include "compiler/ir/pipeline.h"

#include <stdlib.h>

struct deferral {
    LLVMValueRef yield;
    LLVMValueRef until; // the instruction before which the lanes go back
    // The blocks that start with these two.
    LLVMBasicBlockRef retry;
    LLVMBasicBlockRef onward;
};

static bool needs_all_lanes(LLVMValueRef instruction)
{
    return is_barrier_or_yield(instruction) || is_call_to_prefix(instruction, "__als_sub_group");
}

static LLVMValueRef first_meeting(const struct map *meeting_functions, LLVMBasicBlockRef block,
                                  LLVMValueRef except)
{
    for (LLVMValueRef at = block ? LLVMGetFirstInstruction(block) : NULL; at;
         at = LLVMGetNextInstruction(at)) {
        if (at != except &&
            (needs_all_lanes(at) || (defined_callee(at) && map_get(meeting_functions, callee_of(at)))))
            return at;
    }
    return NULL;
}

static bool dominates(const struct flow *flow, int above, int node)
{
    while (node > above)
        node = flow->nodes[node].dominator;
    return node == above;
}

// The furthest place that all lanes pass after the loop and only after it, with no meeting on the way.
static LLVMValueRef find_limit(const struct flow *flow, const struct map *meeting_functions,
                               LLVMValueRef yield)
{
    int header = flow->nodes[node_of(flow, LLVMGetInstructionParent(yield))].loop;
    int outer = outer_loop(flow, header);
    LLVMValueRef limit = NULL;
    for (int node = header, passed = header; node < flow->count && loop_holds(flow, outer, node); node++) {
        const struct flow_node *at = &flow->nodes[node];
        LLVMValueRef meeting = first_meeting(meeting_functions, at->block, yield);
        if (node == passed) {
            passed = at->post_dominator;
            if (at->block && at->loop == outer && !dominates(flow, flow->nodes[header].dominator, node))
                break;
            if (at->block && at->loop == outer)
                limit = meeting ? meeting : LLVMGetBasicBlockTerminator(at->block);
        }
        if (meeting)
            break;
    }
    return limit;
}

static LLVMBasicBlockRef only_predecessor(LLVMBasicBlockRef block)
{
    return LLVMGetInstructionParent(LLVMGetUser(LLVMGetFirstUse(LLVMBasicBlockAsValue(block))));
}

static void defer(LLVMBuilderRef builder, const struct deferral *deferral)
{
    LLVMBasicBlockRef failed = only_predecessor(deferral->retry);
    LLVMBasicBlockRef succeeded = only_predecessor(deferral->onward);
    LLVMPositionBuilderAtEnd(builder, succeeded);
    LLVMBasicBlockRef choice = add_block(builder, "retry");
    LLVMSetSuccessor(LLVMGetBasicBlockTerminator(failed), 0, choice);
    LLVMSetSuccessor(LLVMGetBasicBlockTerminator(succeeded), 0, choice);
    LLVMPositionBuilderAtEnd(builder, choice);
    LLVMValueRef again = LLVMBuildPhi(builder, integer_type(builder, 1), "");
    add_incoming(again, integer(builder, 1, true), failed);
    add_incoming(again, integer(builder, 1, false), succeeded);
    LLVMBuildCondBr(builder, again, deferral->retry, deferral->onward);
}

bool defer_retries(LLVMValueRef kernel)
{
    struct map meeting_functions = functions_reaching(kernel, needs_all_lanes);
    struct flow flow;
    build_flow(&flow, kernel);
    LIST(struct deferral) deferrals = {0};
    FOR_EACH_INSTRUCTION (instruction, kernel) {
        LLVMValueRef limit =
            is_call_to(instruction, YIELD_CALL) ? find_limit(&flow, &meeting_functions, instruction) : NULL;
        if (limit)
            PUSH(deferrals, (struct deferral){instruction, limit});
    }
    free_flow(&flow);
    map_free(&meeting_functions);
    if (!deferrals.count)
        return false;

    // The blocks are cut first, so that whatever crosses the new edges is in memory when they are added.
    for (size_t i = 0; i < deferrals.count; i++) {
        deferrals.items[i].retry = llvm_split_block(deferrals.items[i].yield);
        deferrals.items[i].onward = llvm_split_block(deferrals.items[i].until);
    }
    LLVMBuilderRef builder = create_builder(kernel);
    run_function_passes(kernel, "reg2mem", NULL);
    for (size_t i = 0; i < deferrals.count; i++)
        defer(builder, &deferrals.items[i]);
    run_function_passes(kernel, "mem2reg", NULL);
    LLVMDisposeBuilder(builder);
    free(deferrals.items);
    return true;
}
