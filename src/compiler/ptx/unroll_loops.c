// Tells LLVM how far to unroll the innermost loops that have no pragma of their own.
//
// A short loop goes entirely, before work-items are merged: that frees private arrays for registers, and
// shows which loads neighbours share. A long one is unrolled in part, last, so that a thread has several
// loads in flight and can combine those that lie side by side.
#include "compiler/bindings/loops.h"
#include "compiler/bindings/surgery.h"
#include "compiler/ir/build.h"
#include "compiler/ir/call_graph.h"
#include "compiler/ptx/passes.h"

// In instructions, once unrolled.
#define SHORT_LOOP_LIMIT 1400
#define PRIVATE_ARRAY_LIMIT 4000
#define FUNCTION_LIMIT 20000
#define LONG_LOOP_LIMIT 320

#define MOST_COPIES 16
// Where the count may be small, what is left over must be too.
#define MOST_COPIES_IF_UNKNOWN 4

struct body {
    size_t size;
    bool indexes_private;
    bool has_barrier;
};

static struct body measure(const struct llvm_loop *loop)
{
    struct body body = {0};
    for (size_t i = 0; i < loop->block_count; i++) {
        FOR_EACH_IN_BLOCK (instruction, loop->blocks[i]) {
            LLVMValueRef address = accessed_address(instruction), object;
            body.size += !LLVMIsAPHINode(instruction) && !moves_elements(instruction);
            body.has_barrier |= is_call_to_prefix(instruction, "llvm.nvvm.barrier");
            if (address && llvm_underlying_objects(address, &object, 1))
                body.indexes_private |= LLVMIsAAllocaInst(object) != NULL;
        }
    }
    return body;
}

static unsigned choose_whole(const struct llvm_loop *loop, void *data)
{
    size_t *function_size = data;
    struct body body = measure(loop);
    size_t size = body.size * loop->most_trips;
    if (!loop->most_trips || size > (body.indexes_private ? PRIVATE_ARRAY_LIMIT : SHORT_LOOP_LIMIT) ||
        *function_size + size > FUNCTION_LIMIT)
        return 0;
    // A bound that comes from the range of a type says little about the trips that are made.
    if (!loop->has_exact_trips && loop->most_trips > MOST_COPIES)
        return 0;
    *function_size += size;
    return loop->most_trips;
}

bool ptx_unroll_short_loops(LLVMValueRef function)
{
    size_t size = instruction_count(function);
    return llvm_request_unrolling(function, choose_whole, &size);
}

static unsigned choose_part(const struct llvm_loop *loop, void *data)
{
    (void)data;
    struct body body = measure(loop);
    bool is_long =
        loop->most_trips >= 2 * MOST_COPIES && (loop->has_exact_trips || loop->most_trips < 1 << 16);
    unsigned copies = is_long ? MOST_COPIES : MOST_COPIES_IF_UNKNOWN;
    while (copies > 1 && (body.has_barrier || copies * body.size > LONG_LOOP_LIMIT))
        copies /= 2;
    return copies > 1 ? copies : 0;
}

void ptx_unroll_long_loops(LLVMValueRef function)
{
    llvm_request_unrolling(function, choose_part, NULL);
}
