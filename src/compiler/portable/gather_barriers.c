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
#include "compiler/bindings/surgery.h"
#include "compiler/ir/build.h"
#include "compiler/ir/flow.h"
#include "compiler/ir/pipeline.h"
#include "compiler/portable/work_item.h"

#include <stdlib.h>

static bool is_group_barrier(LLVMValueRef instruction)
{
    return is_call_to(instruction, "__als_barrier");
}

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

// Ends each barrier's block with it, and leaves no value that lives from one block to another.
static value_list isolate_barriers(LLVMValueRef function)
{
    value_list barriers = {0};
    FOR_EACH_INSTRUCTION (instruction, function) {
        if (is_group_barrier(instruction)) {
            llvm_split_block(LLVMGetNextInstruction(instruction));
            PUSH(barriers, instruction);
        }
    }
    run_function_passes(function, "reg2mem", NULL);
    return barriers;
}

static void redirect(LLVMBuilderRef builder, LLVMValueRef barrier, LLVMValueRef choice, LLVMValueRef resume,
                     LLVMBasicBlockRef waiting)
{
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(barrier));
    LLVMValueRef number = integer(builder, 32, LLVMGetNumSuccessors(choice));
    LLVMAddCase(choice, number, LLVMGetSuccessor(jump, 0));
    LLVMSetSuccessor(jump, 0, waiting);
    LLVMPositionBuilderBefore(builder, jump);
    LLVMBuildStore(builder, number, resume);
    LLVMInstructionEraseFromParent(barrier);
}

bool gather_barriers(LLVMValueRef function)
{
    if (!needs_gathering(function))
        return false;
    // reg2mem takes the entry block's slots for granted, so that block must stay outside the loop.
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);
    LLVMValueRef first = LLVMGetBasicBlockTerminator(entry);
    for (LLVMValueRef earlier = first; earlier; earlier = LLVMGetPreviousInstruction(earlier))
        first = is_group_barrier(earlier) ? earlier : first;
    LLVMBasicBlockRef start = llvm_split_block(first);
    value_list barriers = isolate_barriers(function);

    LLVMBuilderRef builder = create_builder(function);
    LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(entry));
    LLVMValueRef resume = add_variable(builder, integer_type(builder, 32));
    LLVMBuildStore(builder, integer(builder, 32, 0), resume);
    LLVMBasicBlockRef waiting = add_block(builder, "waiting");
    LLVMBasicBlockRef resuming = add_block(builder, "resuming");
    LLVMSetSuccessor(LLVMGetBasicBlockTerminator(entry), 0, resuming);
    LLVMPositionBuilderAtEnd(builder, waiting);
    build_call(builder, LLVMGetNamedFunction(LLVMGetGlobalParent(function), "__als_barrier"), NULL, 0);
    LLVMBuildBr(builder, resuming);
    LLVMPositionBuilderAtEnd(builder, resuming);
    LLVMValueRef choice =
        LLVMBuildSwitch(builder, load_variable(builder, resume), start, (unsigned)barriers.count);
    for (size_t i = 0; i < barriers.count; i++)
        redirect(builder, barriers.items[i], choice, resume, waiting);
    LLVMDisposeBuilder(builder);
    free((void *)barriers.items);
    run_function_passes(function, "mem2reg", NULL);
    normalise_flow(function);
    return true;
}
