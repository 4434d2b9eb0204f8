// Expresses builtins/primitives.h in AMDGPU's intrinsics and the hidden arguments of its HSA ABI.
//
// A sub-group has at most 32 lanes, so a wavefront may hold several.
#include "compiler/amdgcn/passes.h"
#include "compiler/ir/build.h"

#include <stdio.h>

#define DEFAULT_SUB_GROUP_SIZE 32

// Offsets of the hidden arguments, from code object version 5 on.
enum {
    WHOLE_GROUP_COUNTS = 0,
    GROUP_SIZES = 12,
    REMAINDERS = 18,
    GLOBAL_OFFSETS = 40,
    DIMENSION_COUNT = 64,
};

struct lowering {
    LLVMBuilderRef builder;
    const struct als_kernel_info *info;
    LLVMValueRef scratch;
};

static LLVMValueRef call(LLVMBuilderRef builder, const char *name, LLVMValueRef first, LLVMValueRef second)
{
    return build_intrinsic(builder, name, NULL, 0, (LLVMValueRef[]){first, second},
                           (first != NULL) + (second != NULL));
}

static LLVMValueRef widen(LLVMBuilderRef builder, LLVMValueRef value)
{
    return LLVMBuildZExtOrBitCast(builder, value, integer_type(builder, 64), "");
}

static LLVMValueRef read_hidden(LLVMBuilderRef builder, unsigned offset, unsigned bytes, unsigned dimension)
{
    LLVMValueRef address =
        build_byte_offset(builder, call(builder, "llvm.amdgcn.implicitarg.ptr", NULL, NULL),
                          integer(builder, 64, offset + bytes * dimension));
    LLVMValueRef value = build_load(builder, integer_type(builder, 8 * bytes), address, bytes);
    mark_invariant(value);
    return widen(builder, value);
}

static LLVMValueRef read_id(LLVMBuilderRef builder, const char *what, unsigned dimension)
{
    char name[40];
    snprintf(name, sizeof name, "llvm.amdgcn.%s.id.%c", what, "xyz"[dimension]);
    return widen(builder, call(builder, name, NULL, NULL));
}

// What a query does not need is removed later.
static LLVMValueRef build_dimension_query(const struct lowering *lowering, const char *name, unsigned d)
{
    LLVMBuilderRef builder = lowering->builder;
    uint32_t required = lowering->info->required_local_size[d];
    LLVMValueRef group = read_id(builder, "workgroup", d), item = read_id(builder, "workitem", d);
    LLVMValueRef count = read_hidden(builder, WHOLE_GROUP_COUNTS, 4, d);
    LLVMValueRef offset = read_hidden(builder, GLOBAL_OFFSETS, 8, d);
    LLVMValueRef size = required ? integer(builder, 64, required) : read_hidden(builder, GROUP_SIZES, 2, d);
    bool is_uniform = lowering->info->flags & ALS_KERNEL_UNIFORM_GROUPS;
    LLVMValueRef rest = is_uniform ? integer(builder, 64, 0) : read_hidden(builder, REMAINDERS, 2, d);
    if (strcmp(name, "global_id") == 0)
        return LLVMBuildAdd(
            builder, LLVMBuildAdd(builder, LLVMBuildMul(builder, group, size, ""), offset, ""), item, "");
    if (strcmp(name, "global_size") == 0)
        return LLVMBuildAdd(builder, LLVMBuildMul(builder, count, size, ""), rest, "");
    if (strcmp(name, "group_count") == 0)
        return LLVMBuildAdd(builder, count, widen(builder, LLVMBuildIsNotNull(builder, rest, "")), "");
    if (strcmp(name, "local_size") == 0 && !is_uniform)
        return LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntULT, group, count, ""), size, rest, "");
    if (strcmp(name, "global_offset") == 0)
        return offset;
    if (strcmp(name, "group_id") == 0)
        return group;
    return strcmp(name, "local_id") == 0 ? item : size;
}

static LLVMValueRef build_sub_group_call(const struct lowering *lowering, const char *name, LLVMValueRef old)
{
    LLVMBuilderRef builder = lowering->builder;
    int64_t size = lowering->info->required_sub_group_size ? lowering->info->required_sub_group_size
                                                           : DEFAULT_SUB_GROUP_SIZE;
    LLVMValueRef all = integer(builder, 32, -1), low_bits = integer(builder, 32, size - 1);
    LLVMValueRef in_wave = call(builder, "llvm.amdgcn.mbcnt.hi", all,
                                call(builder, "llvm.amdgcn.mbcnt.lo", all, integer(builder, 32, 0)));
    LLVMValueRef first = LLVMBuildAnd(builder, in_wave, integer(builder, 32, -size), "");
    if (strcmp(name, "size") == 0)
        return integer(builder, 32, size);
    if (strcmp(name, "lane") == 0)
        return LLVMBuildAnd(builder, in_wave, low_bits, "");
    if (strcmp(name, "shuffle") == 0) {
        LLVMValueRef source =
            LLVMBuildOr(builder, first, LLVMBuildAnd(builder, LLVMGetOperand(old, 1), low_bits, ""), "");
        return call(builder, "llvm.amdgcn.ds.bpermute",
                    LLVMBuildShl(builder, source, integer(builder, 32, 2), ""), LLVMGetOperand(old, 0));
    }
    LLVMValueRef vote = LLVMBuildIsNotNull(builder, LLVMGetOperand(old, 0), "");
    LLVMValueRef votes = build_intrinsic(builder, "llvm.amdgcn.ballot",
                                         (LLVMTypeRef[]){integer_type(builder, 64)}, 1, &vote, 1);
    return LLVMBuildAnd(builder, LLVMBuildLShr(builder, votes, widen(builder, first), ""),
                        integer(builder, 64, (INT64_C(1) << size) - 1), "");
}

static unsigned scope_id(LLVMBuilderRef builder, const char *name)
{
    return LLVMGetSyncScopeID(LLVMGetBuilderContext(builder), name, strlen(name));
}

static LLVMValueRef build_barrier(LLVMBuilderRef builder, const char *intrinsic, const char *scope)
{
    LLVMBuildFenceSyncScope(builder, LLVMAtomicOrderingRelease, scope_id(builder, scope), "");
    call(builder, intrinsic, NULL, NULL);
    return LLVMBuildFenceSyncScope(builder, LLVMAtomicOrderingAcquire, scope_id(builder, scope), "");
}

static LLVMValueRef find_scratch(struct lowering *lowering, LLVMTypeRef pointer)
{
    if (!lowering->scratch) {
        LLVMTypeRef type =
            LLVMArrayType2(integer_type(lowering->builder, 64), amdgcn_group_size(lowering->info));
        lowering->scratch =
            LLVMAddGlobalInAddressSpace(builder_module(lowering->builder), type, "scratch", SPACE_LOCAL);
        LLVMSetInitializer(lowering->scratch, LLVMGetPoison(type));
        LLVMSetLinkage(lowering->scratch, LLVMInternalLinkage);
    }
    return LLVMConstAddrSpaceCast(lowering->scratch, pointer);
}

static LLVMValueRef build_primitive(struct lowering *lowering, LLVMValueRef old)
{
    LLVMBuilderRef builder = lowering->builder;
    const char *name = name_of(callee_of(old)) + strlen("__als_");
    if (strcmp(name, "barrier") == 0)
        return build_barrier(builder, "llvm.amdgcn.s.barrier", "workgroup");
    if (strcmp(name, "sub_group_barrier") == 0)
        return build_barrier(builder, "llvm.amdgcn.wave.barrier", "wavefront");
    if (strncmp(name, "sub_group_", strlen("sub_group_")) == 0)
        return build_sub_group_call(lowering, name + strlen("sub_group_"), old);
    if (strcmp(name, "group_scratch") == 0)
        return find_scratch(lowering, LLVMTypeOf(old));
    if (strcmp(name, "work_dim") == 0)
        return read_hidden(builder, DIMENSION_COUNT, 2, 0);
    LLVMValueRef operand = LLVMGetOperand(old, 0);
    if (strcmp(name, "is_local") == 0 || strcmp(name, "is_private") == 0) {
        LLVMTypeRef flat = LLVMPointerTypeInContext(LLVMGetBuilderContext(builder), AMDGCN_FLAT);
        return call(builder,
                    strcmp(name, "is_local") == 0 ? "llvm.amdgcn.is.shared" : "llvm.amdgcn.is.private",
                    LLVMBuildIntToPtr(builder, operand, flat, ""), NULL);
    }
    // The dimension was a literal, but LLVM may have merged calls that differed only in it.
    LLVMValueRef result = build_dimension_query(lowering, name, 0);
    for (unsigned d = 1; d < 3; d++) {
        LLVMValueRef value = build_dimension_query(lowering, name, d);
        result =
            LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntEQ, operand, integer(builder, 32, d), ""),
                            value, result, "");
    }
    return result;
}

void amdgcn_lower_primitives(LLVMValueRef entry, const struct als_kernel_info *info)
{
    struct lowering lowering = {create_builder(entry), info};
    LLVMBuilderRef builder = lowering.builder;
    FOR_EACH_INSTRUCTION (instruction, entry) {
        // The built-ins say "one thread" for a work-group.
        if (LLVMIsAtomic(instruction))
            LLVMSetAtomicSyncScopeID(
                instruction,
                scope_id(builder, LLVMIsAtomicSingleThread(instruction) ? "workgroup" : "agent"));
        if (!is_call_to_prefix(instruction, "__als_"))
            continue;
        LLVMPositionBuilderBefore(builder, instruction);
        LLVMValueRef value = build_primitive(&lowering, instruction);
        if (is_integer(LLVMTypeOf(instruction)))
            value = LLVMBuildIntCast2(builder, value, LLVMTypeOf(instruction), false, "");
        replace_instruction(instruction, value);
    }
    LLVMDisposeBuilder(builder);
}
