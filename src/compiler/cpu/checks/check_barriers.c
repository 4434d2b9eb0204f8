// Tells the driver where each work-item waits, and when it ends.
//
//     barrier();   =>   watch->arrive(site); barrier();
//
// No work-item passes a barrier until all the others are at one or have ended, so the driver sees the group's
// arrivals in rounds, and need only compare those of a round. All barriers are in the kernel's own function.
#include "compiler/cpu/checks/passes.h"
#include "compiler/cpu/context.h"
#include "compiler/ir/build.h"
#include "compiler/portable/attributes.h"

static void build_arrival(struct watch_calls *calls, LLVMValueRef instruction)
{
    LLVMBuilderRef builder = calls->builder;
    LLVMPositionBuilderBefore(builder, instruction);
    LLVMTypeRef word = integer_type(builder, 32);
    LLVMValueRef place = integer(builder, 32, 0), group_size = integer(builder, 32, 1);
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef id = build_pure_primitive(builder, "__als_local_id", word, integer(builder, 32, d));
        place = LLVMBuildAdd(builder, place, LLVMBuildMul(builder, id, group_size, ""), "");
        LLVMValueRef size = build_pure_primitive(builder, "__als_local_size", word, integer(builder, 32, d));
        group_size = LLVMBuildMul(builder, group_size, size, "");
    }
    LLVMValueRef site = is_barrier(instruction)
                            ? build_site(calls, instruction, ALS_CPU_WAITS, ALS_CPU_IN_LOCAL)
                            : integer(builder, 64, 0);
    build_watch_call(calls, WATCH_FIELD(arrive), site, (LLVMValueRef[]){place, group_size}, 2);
}

void check_barriers(struct watch_calls *calls, LLVMValueRef kernel)
{
    if (!has_barrier(kernel))
        return;
    FOR_EACH_INSTRUCTION (instruction, kernel) {
        if (is_barrier(instruction) || LLVMIsAReturnInst(instruction))
            build_arrival(calls, instruction);
    }
}
