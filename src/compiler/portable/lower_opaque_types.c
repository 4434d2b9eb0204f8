// Turns SPIR-V's opaque types, which no processor's back end accepts, into the pointers that SPIR had for
// them.
//
//     target("spirv.Image", ...)                           =>   ptr addrspace(1)
//     target("spirv.Sampler")                              =>   ptr addrspace(2)
//     target("spirv.Event")                                =>   ptr
//     call @__translate_sampler_initializer(i32 %bits)     =>   inttoptr %bits
//
// It runs after the built-ins are linked, so those may be written on either form.
#include "compiler/bindings/remap_types.h"
#include "compiler/ir/map.h"
#include "compiler/ir/walk.h"
#include "compiler/portable/passes.h"

#include <stdlib.h>

struct mapper {
    struct type_mapper base;
    struct map known;
};

static LLVMTypeRef map_type(struct type_mapper *base, LLVMTypeRef type);

static LLVMTypeRef pointer_for(LLVMTypeRef type)
{
    const char *name = LLVMGetTargetExtTypeName(type);
    enum address_space space = strcmp(name, "spirv.Sampler") == 0 ? SPACE_CONSTANT
                               : strcmp(name, "spirv.Event") == 0 ? SPACE_PRIVATE
                                                                  : SPACE_GLOBAL;
    return LLVMPointerTypeInContext(LLVMGetTypeContext(type), space);
}

static LLVMTypeRef map_parts(struct type_mapper *base, LLVMTypeRef type)
{
    unsigned count = LLVMGetNumContainedTypes(type);
    LLVMTypeRef *parts = allocate(count, sizeof(*parts));
    LLVMGetSubtypes(type, parts);
    bool changed = false;
    for (unsigned i = 0; i < count; i++) {
        LLVMTypeRef part = map_type(base, parts[i]);
        changed |= part != parts[i];
        parts[i] = part;
    }
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (changed && kind == LLVMFunctionTypeKind)
        type = LLVMFunctionType(parts[0], parts + 1, count - 1, LLVMIsFunctionVarArg(type));
    else if (changed && kind == LLVMArrayTypeKind)
        type = LLVMArrayType2(parts[0], LLVMGetArrayLength2(type));
    else if (changed && kind == LLVMStructTypeKind)
        type = LLVMStructTypeInContext(LLVMGetTypeContext(type), parts, count, LLVMIsPackedStruct(type));
    free(parts);
    return type;
}

static LLVMTypeRef map_type(struct type_mapper *base, LLVMTypeRef type)
{
    struct mapper *mapper = (struct mapper *)base;
    LLVMTypeRef mapped = map_get(&mapper->known, type);
    if (!mapped) {
        mapped = LLVMGetTypeKind(type) == LLVMTargetExtTypeKind ? pointer_for(type) : map_parts(base, type);
        map_put(&mapper->known, type, mapped);
    }
    return mapped;
}

static bool changes(struct mapper *mapper, LLVMTypeRef type)
{
    return map_type(&mapper->base, type) != type;
}

static bool instruction_changes(struct mapper *mapper, LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAlloca:
        return changes(mapper, LLVMGetAllocatedType(instruction));
    case LLVMCall:
        return changes(mapper, LLVMGetCalledFunctionType(instruction));
    case LLVMGetElementPtr:
        return changes(mapper, LLVMGetGEPSourceElementType(instruction));
    case LLVMStore:
        return changes(mapper, LLVMTypeOf(LLVMGetOperand(instruction, 0)));
    default:
        return changes(mapper, LLVMTypeOf(instruction));
    }
}

static bool has_opaque_types(struct mapper *mapper, LLVMModuleRef module)
{
    FOR_EACH_GLOBAL (variable, module) {
        if (changes(mapper, LLVMGlobalGetValueType(variable)))
            return true;
    }
    FOR_EACH_FUNCTION (function, module) {
        if (changes(mapper, LLVMGlobalGetValueType(function)))
            return true;
        FOR_EACH_INSTRUCTION (instruction, function) {
            if (instruction_changes(mapper, instruction))
                return true;
        }
    }
    return false;
}

static bool lower_constant_samplers(LLVMModuleRef module)
{
    LLVMValueRef initializer = LLVMGetNamedFunction(module, SAMPLER_INITIALIZER);
    if (!initializer || !LLVMIsDeclaration(initializer))
        return false;
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    FOR_EACH_USE (use, initializer) {
        LLVMValueRef call = LLVMGetUser(use);
        LLVMPositionBuilderBefore(builder, call);
        LLVMValueRef bits =
            LLVMBuildZExt(builder, LLVMGetOperand(call, 0), LLVMInt64TypeInContext(context), "");
        LLVMReplaceAllUsesWith(call, LLVMBuildIntToPtr(builder, bits, LLVMTypeOf(call), ""));
        LLVMInstructionEraseFromParent(call);
    }
    LLVMDisposeBuilder(builder);
    LLVMDeleteFunction(initializer);
    return true;
}

bool lower_opaque_types(LLVMModuleRef module)
{
    struct mapper mapper = {.base.map = map_type};
    bool changed = has_opaque_types(&mapper, module);
    if (changed)
        remap_types(module, &mapper.base);
    map_free(&mapper.known);
    return lower_constant_samplers(module) || changed;
}
