// Lets other work-items run while one waits for them.
//
//     while (atomic_load(&flag) == 0) ;   =>   while (atomic_load(&flag) == 0) als.yield();
//
// One thread runs a whole group, so a loop whose exit depends on an atomic or volatile read would otherwise
// keep the work-item that it waits for from ever starting. A loop that only repeats a compare-and-swap with
// the value last seen waits for no one, and is left alone. Needs normalise_flow.
#include "compiler/bindings/surgery.h"
#include "compiler/cpu/context.h"
#include "compiler/cpu/passes.h"
#include "compiler/ir/build.h"
#include "compiler/ir/flow.h"

#include <stdlib.h>

static bool is_poll(LLVMValueRef instruction)
{
    return is_ordered_access(instruction) && !LLVMIsAStoreInst(instruction) &&
           LLVMGetPointerAddressSpace(LLVMTypeOf(accessed_address(instruction))) != SPACE_PRIVATE;
}

static bool is_in_loop(const struct flow *flow, int header, LLVMValueRef value)
{
    return LLVMIsAInstruction(value) &&
           loop_holds(flow, header, node_of(flow, LLVMGetInstructionParent(value)));
}

static bool holds_poll(const struct flow *flow, int header)
{
    for (int node = header; node < flow->nodes[header].end; node++) {
        if (!flow->nodes[node].block)
            continue;
        FOR_EACH_IN_BLOCK (instruction, flow->nodes[node].block) {
            if (is_poll(instruction) && LLVMGetFirstUse(instruction))
                return true;
        }
    }
    return false;
}

// Adds the conditions that decide whether control reaches `target` within an iteration, or by which edge.
static void push_controls(const struct flow *flow, int header, int target, value_list *pending)
{
    for (int node = header; node < target; node++) {
        LLVMValueRef condition = branch_condition(flow->nodes[node].block);
        if (condition && flow->nodes[node].post_dominator >= target)
            PUSH(*pending, condition);
    }
}

static bool exit_depends_on_poll(const struct flow *flow, int header)
{
    value_list pending = {0};
    struct map seen = {0};
    push_controls(flow, header, flow->nodes[header].end, &pending);
    bool found = false;
    while (pending.count && !found) {
        LLVMValueRef value = pending.items[--pending.count];
        if (!is_in_loop(flow, header, value) || !map_add(&seen, value))
            continue;
        // What is read from private memory, or by a call, may have been polled earlier in the loop.
        found = is_poll(value) ||
                (llvm_reads_memory(value) &&
                 (!accessed_address(value) ||
                  LLVMGetPointerAddressSpace(LLVMTypeOf(accessed_address(value))) == SPACE_PRIVATE));
        if (LLVMIsAPHINode(value))
            push_controls(flow, header, node_of(flow, LLVMGetInstructionParent(value)), &pending);
        for (int i = 0; i < LLVMGetNumOperands(value); i++)
            PUSH(pending, LLVMGetOperand(value, (unsigned)i));
    }
    map_free(&seen);
    free(pending.items);
    return found;
}

static LLVMValueRef without_casts(LLVMValueRef value)
{
    while (LLVMIsABitCastInst(value) || LLVMIsAFreezeInst(value))
        value = LLVMGetOperand(value, 0);
    return value;
}

// The compare-and-swap whose result this is, or NULL.
static LLVMValueRef swap_behind(LLVMValueRef value)
{
    value = without_casts(value);
    return LLVMIsAExtractValueInst(value) ? LLVMIsAAtomicCmpXchgInst(LLVMGetOperand(value, 0)) : NULL;
}

static bool only_retries(const struct flow *flow, int header)
{
    LLVMBasicBlockRef block = flow->nodes[header].block;
    LLVMValueRef condition = branch_condition(block);
    if (flow->nodes[header].end != header + 1 || !condition)
        return false;
    LLVMValueRef swap = swap_behind(condition);
    for (unsigned side = 0; !swap && side < 2 && LLVMIsACmpInst(condition); side++) {
        swap = swap_behind(LLVMGetOperand(condition, side));
        if (swap &&
            without_casts(LLVMGetOperand(condition, 1 - side)) != without_casts(LLVMGetOperand(swap, 1)))
            swap = NULL;
    }
    if (!swap)
        return false;
    LLVMValueRef expected = without_casts(LLVMGetOperand(swap, 1));
    if (!is_in_loop(flow, header, expected))
        return false;
    if (LLVMIsAPHINode(expected))
        return swap_behind(incoming_value(expected, block)) == swap;
    return LLVMIsALoadInst(expected) && accessed_address(expected) == accessed_address(swap);
}

struct polling mark_yields(LLVMValueRef function)
{
    struct polling polling = {0};
    struct flow flow;
    build_flow(&flow, function);
    LLVMBuilderRef builder = create_builder(function);
    block_list edges = {0};
    for (int node = 0; node < flow.count; node++) {
        int header = flow.nodes[node].loop;
        const node_list *successors = &flow.nodes[node].successors;
        bool is_latch = false;
        for (size_t i = 0; header != NO_NODE && flow.nodes[node].block && i < successors->count; i++)
            is_latch |= successors->items[i] == flow.nodes[header].end;
        if (!is_latch || !holds_poll(&flow, header) || !exit_depends_on_poll(&flow, header))
            continue;
        if (only_retries(&flow, header)) {
            polling.retries = true;
        } else {
            PUSH(edges, flow.nodes[node].block);
            PUSH(edges, flow.nodes[header].block);
        }
    }
    for (size_t i = 0; i < edges.count; i += 2) {
        LLVMBasicBlockRef edge = llvm_split_edge(edges.items[i], edges.items[i + 1]);
        LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(edge));
        build_mark(builder, YIELD_CALL, NULL);
        polling.waits = true;
    }
    free(edges.items);
    LLVMDisposeBuilder(builder);
    free_flow(&flow);
    return polling;
}
