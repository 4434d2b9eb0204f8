// Replaces the calls to built-ins that LLVM's SPIR-V back end does not know, or writes wrongly.
//
//     atomic_inc(p), any(x)   =>   our own definitions, which are plain LLVM instructions
//     mem_fence(flags)        =>   the SPIR-V instruction, by its name
//     convert_int(uint x)     =>   x
#include "compiler/builtins/library.h"
#include "compiler/frontend/passes.h"
#include "compiler/frontend/text.h"
#include "compiler/ir/build.h"
#include "util/spirv_words.h"

#include <fnmatch.h>
#include <stdlib.h>

#define HIDING_PREFIX "kept."
#define ORDERS_ALL_MEMORY                                                                                    \
    (SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask |                          \
     SpvMemorySemanticsCrossWorkgroupMemoryMask)

// Patterns for mangled names. LLVM saturates signed numbers as if they were unsigned, and takes vloada_half3
// for vload_half3.
static const char *const from_our_library[] = {
    "_Z3any*",           "_Z*a_half3*",
    "_Z*convert_*_sat*", "_Z3all*",
    "_Z*atom*_inc*",     "_Z*atom*_dec*",
    "_Z*atom*_xchg*",    "_Z*atom*_min*",
    "_Z*atom*_max*",     "_Z*atomic_compare_exchange_*_Atomic[fd]*",
};

static bool matches(LLVMValueRef function, const char *pattern)
{
    return LLVMIsDeclaration(function) && is_builtin(name_of(function)) &&
           fnmatch(pattern, name_of(function), 0) == 0;
}

static void build_instruction(LLVMBuilderRef builder, const char *name, const int *operands, unsigned count)
{
    LLVMTypeRef types[3];
    LLVMValueRef arguments[3];
    for (unsigned i = 0; i < count; i++) {
        types[i] = integer_type(builder, 32);
        arguments[i] = integer(builder, 32, operands[i]);
    }
    LLVMValueRef function = LLVMGetNamedFunction(builder_module(builder), name);
    if (!function)
        function = LLVMAddFunction(
            builder_module(builder), name,
            LLVMFunctionType(LLVMVoidTypeInContext(LLVMGetBuilderContext(builder)), types, count, false));
    build_call(builder, function, arguments, count);
}

// The back end would pass a pointer to the whole array, where the built-in takes one to an element.
static void point_at_elements(LLVMBuilderRef builder, LLVMValueRef call)
{
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef pointer = LLVMIsAGlobalVariable(LLVMGetOperand(call, i));
        LLVMTypeRef type = pointer ? LLVMGlobalGetValueType(pointer) : NULL;
        for (; type && LLVMGetTypeKind(type) == LLVMArrayTypeKind; type = LLVMGetElementType(type)) {
            // The builder would fold constant indices away.
            LLVMValueRef zero = integer(builder, 64, 0), stand_in = LLVMBuildFreeze(builder, zero, "");
            pointer = LLVMBuildInBoundsGEP2(builder, type, pointer, (LLVMValueRef[]){zero, stand_in}, 2, "");
            replace_instruction(stand_in, zero);
            LLVMSetOperand(call, i, pointer);
        }
    }
}

// Returns whether the call has been done without.
static bool replace_call(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef function)
{
    LLVMPositionBuilderBefore(builder, call);
    point_at_elements(builder, call);
    if (matches(function, "_Z*mem_fencej"))
        build_instruction(builder, "_Z21__spirv_MemoryBarrierii", (int[]){SpvScopeDevice, ORDERS_ALL_MEMORY},
                          2);
    else if (matches(function, "_Z17sub_group_barrier*"))
        build_instruction(builder, "_Z22__spirv_ControlBarrieriii",
                          (int[]){SpvScopeSubgroup, SpvScopeDevice, ORDERS_ALL_MEMORY}, 3);
    else if (matches(function, "_Z*convert_*") && !strstr(name_of(function), "_sat") &&
             LLVMTypeOf(call) == LLVMTypeOf(LLVMGetOperand(call, 0)))
        LLVMReplaceAllUsesWith(call, LLVMGetOperand(call, 0));
    else
        return false;
    return true;
}

static bool needs_our_definition(LLVMValueRef function)
{
    for (size_t i = 0; i < COUNT_OF(from_our_library); i++) {
        if (matches(function, from_our_library[i]))
            return true;
    }
    return false;
}

static void rename_function(LLVMValueRef function, const char *prefix, const char *name)
{
    char *whole = format_text("%s%s", prefix, name);
    LLVMSetValueName2(function, whole, strlen(whole));
    free(whole);
}

// The back end knows these only by mangled names.
static void rename_casts(LLVMModuleRef module)
{
    static const char *const names[][2] = {
        {"__to_global", "_Z9to_globalPU3AS4v"},
        {"__to_local", "_Z8to_localPU3AS4v"},
        {"__to_private", "_Z10to_privatePU3AS4v"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (LLVMGetNamedFunction(module, names[i][0]))
            rename_function(LLVMGetNamedFunction(module, names[i][0]), "", names[i][1]);
    }
}

bool fill_spirv_gaps(LLVMModuleRef module, struct als_bytes *log)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    value_list hidden = {0};
    FOR_EACH_FUNCTION (function, module) {
        if (!matches(function, "*"))
            continue;
        FOR_EACH_USE (use, function) {
            if (replace_call(builder, LLVMGetUser(use), function))
                LLVMInstructionEraseFromParent(LLVMGetUser(use));
        }
        if (!LLVMGetFirstUse(function)) {
            LLVMDeleteFunction(function);
        } else if (!needs_our_definition(function)) {
            rename_function(function, HIDING_PREFIX, name_of(function));
            PUSH(hidden, function);
        }
    }
    LLVMDisposeBuilder(builder);
    static const struct builtin_target all = {
        .has_fma = true, .has_rounding = true, .has_half_conversion = true};
    bool linked = link_builtins(module, &all, log);
    for (size_t i = 0; i < hidden.count; i++)
        rename_function(hidden.items[i], "", name_of(hidden.items[i]) + strlen(HIDING_PREFIX));
    free((void *)hidden.items);
    rename_casts(module);
    return linked;
}
