#include "compiler/portable/polling_loops.h"

#include "compiler/bindings/surgery.h"
#include "compiler/ir/build.h"

#include <stdlib.h>

bool is_poll(LLVMValueRef instruction)
{
    return is_ordered_access(instruction) && !LLVMIsAStoreInst(instruction) &&
           LLVMGetPointerAddressSpace(LLVMTypeOf(accessed_address(instruction))) != SPACE_PRIVATE;
}

bool is_in_loop(const struct flow *flow, int header, LLVMValueRef value)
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

enum loop_polling classify_polling(const struct flow *flow, int header)
{
    if (!holds_poll(flow, header) || !exit_depends_on_poll(flow, header))
        return POLLS_NOTHING;
    return only_retries(flow, header) ? POLLS_TO_RETRY : POLLS_TO_WAIT;
}
