// Keeps lanes that run in step from waiting for each other at a lock.
//
//     while (!try_lock()); work(); unlock();   =>   do { got = try_lock(); if (got) { work(); unlock(); } }
//                                                   while (!got);
//
// Lanes that leave a loop wait at its exit for the rest, so the one with the lock would never release it.
// Here a waiting loop's back edge is a pause, and the others run on to their next barrier or their end
// before it is taken. That would part the lanes of a sub-group operation, so kernels with those stay as they
// are.
#include "compiler/bindings/surgery.h"
#include "compiler/ir/build.h"
#include "compiler/portable/polling_loops.h"
#include "compiler/portable/resume_points.h"
#include "compiler/spirv/passes.h"

#include <stdlib.h>

// Drawing numbers from a counter, or probing a table, ends without anyone's help.
static bool watches_one_place(const struct flow *flow, int header, LLVMValueRef instruction)
{
    if (!is_poll(instruction) || !LLVMGetFirstUse(instruction) ||
        is_in_loop(flow, header, accessed_address(instruction)))
        return false;
    if (LLVMIsAAtomicCmpXchgInst(instruction))
        return !is_in_loop(flow, header, LLVMGetOperand(instruction, 1));
    bool counts =
        LLVMIsAAtomicRMWInst(instruction) && (LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpAdd ||
                                              LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpSub);
    return !counts || LLVMIsNull(LLVMGetOperand(instruction, 1));
}

static bool waits(const struct flow *flow, int header)
{
    for (int node = header; node < flow->nodes[header].end; node++) {
        if (!flow->nodes[node].block)
            continue;
        FOR_EACH_IN_BLOCK (instruction, flow->nodes[node].block) {
            if (watches_one_place(flow, header, instruction))
                return classify_polling(flow, header) == POLLS_TO_WAIT;
        }
    }
    return false;
}

static LLVMBasicBlockRef latch_of(const struct flow *flow, int header)
{
    for (int node = header;; node++) {
        const node_list *successors = &flow->nodes[node].successors;
        for (size_t i = 0; flow->nodes[node].block && i < successors->count; i++) {
            if (successors->items[i] == flow->nodes[header].end)
                return flow->nodes[node].block;
        }
    }
}

bool take_turns(LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function) {
        if (is_call_to_prefix(instruction, "__als_sub_group_") &&
            !is_call_to(instruction, "__als_sub_group_lane"))
            return false;
    }
    struct flow flow;
    build_flow(&flow, function);
    node_list headers = {0};
    for (int node = 0; node < flow.count; node++) {
        if (flow.nodes[node].end != NO_NODE && waits(&flow, node))
            PUSH(headers, node);
    }
    block_list pauses = {0};
    for (size_t i = 0; i < headers.count; i++)
        PUSH(pauses, llvm_split_edge(latch_of(&flow, headers.items[i]), flow.nodes[headers.items[i]].block));
    free(headers.items);
    free_flow(&flow);
    if (pauses.count)
        resume_in_loop(function, pauses);
    free((void *)pauses.items);
    return pauses.count > 0;
}
