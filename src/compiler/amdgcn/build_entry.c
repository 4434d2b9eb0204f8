// Gives the kernel AMDGPU's address spaces and calling convention.
//
//     private, local and generic pointers   =>   flat ones, cast from where each object really is
//     constant pointers                     =>   global ones
//     a structure passed by value           =>   a copy of it from the argument segment
//
// AMDGPU's own private and local pointers have 32 bits, which would change the layout of structures that the
// front end has fixed. LLVM narrows the flat ones again wherever it can see their origin. The printf buffer
// and the program-scope variables become last arguments, if the kernel uses them.
#include "compiler/amdgcn/passes.h"
#include "compiler/bindings/surgery.h"
#include "compiler/ir/build.h"
#include "compiler/portable/map_types.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const hidden_arguments[] = {"__als_printf_buffer", "__als_program_variables"};

static LLVMTypeRef convert_pointer(LLVMTypeRef type)
{
    if (!is_pointer(type) || LLVMGetPointerAddressSpace(type) == SPACE_GLOBAL)
        return type;
    return LLVMPointerTypeInContext(LLVMGetTypeContext(type),
                                    LLVMGetPointerAddressSpace(type) == SPACE_CONSTANT ? SPACE_GLOBAL
                                                                                       : AMDGCN_FLAT);
}

// After convert_pointer the only flat variables are those that were local.
static void place_local_variables(LLVMModuleRef module)
{
    FOR_EACH_GLOBAL (old, module) {
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(old)) != AMDGCN_FLAT)
            continue;
        LLVMValueRef variable =
            LLVMAddGlobalInAddressSpace(module, LLVMGlobalGetValueType(old), "", SPACE_LOCAL);
        LLVMSetInitializer(variable, LLVMGetPoison(LLVMGlobalGetValueType(old)));
        LLVMSetLinkage(variable, LLVMInternalLinkage);
        LLVMSetAlignment(variable, LLVMGetAlignment(old));
        take_name(variable, old);
        LLVMReplaceAllUsesWith(old, LLVMConstAddrSpaceCast(variable, LLVMTypeOf(old)));
        LLVMDeleteGlobal(old);
    }
}

static LLVMValueRef add_private_variable(LLVMBuilderRef builder, uint64_t size, unsigned alignment)
{
    LLVMValueRef variable = add_variable(builder, LLVMArrayType2(integer_type(builder, 8), size));
    LLVMSetAlignment(variable, alignment);
    return LLVMBuildAddrSpaceCast(builder, variable,
                                  LLVMPointerTypeInContext(LLVMGetBuilderContext(builder), AMDGCN_FLAT), "");
}

static void place_private_variables(LLVMBuilderRef builder, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function) {
        if (is_call_to_prefix(instruction, "llvm.lifetime."))
            LLVMInstructionEraseFromParent(instruction);
    }
    FOR_EACH_INSTRUCTION (old, function) {
        if (!LLVMIsAAllocaInst(old) || LLVMGetPointerAddressSpace(LLVMTypeOf(old)) == AMDGCN_PRIVATE)
            continue;
        LLVMPositionBuilderBefore(builder, old);
        replace_instruction(old, add_private_variable(builder, variable_size(old), LLVMGetAlignment(old)));
    }
}

static bool is_structure(LLVMValueRef kernel, const struct als_kernel_info *info, uint32_t index)
{
    return info->arguments[index].kind == ALS_ARGUMENT_VALUE &&
           is_pointer(LLVMTypeOf(LLVMGetParam(kernel, index)));
}

static LLVMValueRef find_hidden_argument(LLVMModuleRef module, size_t index)
{
    LLVMValueRef primitive = LLVMGetNamedFunction(module, hidden_arguments[index]);
    return primitive && LLVMGetFirstUse(primitive) ? primitive : NULL;
}

static LLVMValueRef declare_entry(LLVMValueRef kernel, const struct als_kernel_info *info)
{
    LLVMContextRef context = LLVMGetValueContext(kernel);
    LIST(LLVMTypeRef) types = {0};
    for (uint32_t i = 0; i < info->argument_count; i++) {
        if (info->arguments[i].kind == ALS_ARGUMENT_LOCAL || is_structure(kernel, info, i))
            PUSH(types, LLVMPointerTypeInContext(context, is_structure(kernel, info, i) ? AMDGCN_CONSTANT
                                                                                        : SPACE_LOCAL));
        else
            PUSH(types, LLVMTypeOf(LLVMGetParam(kernel, i)));
    }
    for (size_t i = 0; i < COUNT_OF(hidden_arguments); i++) {
        if (find_hidden_argument(LLVMGetGlobalParent(kernel), i))
            PUSH(types, LLVMPointerTypeInContext(context, SPACE_GLOBAL));
    }
    LLVMValueRef entry = LLVMAddFunction(
        LLVMGetGlobalParent(kernel), "",
        LLVMFunctionType(LLVMVoidTypeInContext(context), types.items, (unsigned)types.count, false));
    free((void *)types.items);
    LLVMSetFunctionCallConv(entry, LLVMAMDGPUKERNELCallConv);
    set_attribute(entry, WHOLE_FUNCTION, "convergent", 0);
    set_attribute(entry, WHOLE_FUNCTION, "nounwind", 0);
    char sizes[32];
    snprintf(sizes, sizeof sizes, "1,%u", amdgcn_group_size(info));
    LLVMAddTargetDependentFunctionAttr(entry, "amdgpu-flat-work-group-size", sizes);
    LLVMAddTargetDependentFunctionAttr(entry, "no-builtins", "");
    if (info->flags & ALS_KERNEL_UNIFORM_GROUPS)
        LLVMAddTargetDependentFunctionAttr(entry, "uniform-work-group-size", "true");
    if (info->flags & ALS_KERNEL_DENORMALS_ARE_ZERO)
        LLVMAddTargetDependentFunctionAttr(entry, "denormal-fp-math-f32", "preserve-sign,preserve-sign");
    return entry;
}

static LLVMValueRef copy_structure(LLVMBuilderRef builder, LLVMValueRef entry, uint32_t index,
                                   const struct als_argument_info *argument)
{
    LLVMAddAttributeAtIndex(
        entry, index + 1,
        LLVMCreateTypeAttribute(LLVMGetValueContext(entry), attribute_kind("byref"),
                                LLVMArrayType2(integer_type(builder, 8), argument->size)));
    set_attribute(entry, index + 1, "align", argument->alignment);
    LLVMValueRef copy = add_private_variable(builder, argument->size, argument->alignment);
    LLVMBuildMemCpy(builder, copy, argument->alignment, LLVMGetParam(entry, index), argument->alignment,
                    integer(builder, 64, argument->size));
    return copy;
}

static void pass_arguments(LLVMBuilderRef builder, LLVMValueRef entry, LLVMValueRef kernel,
                           const struct als_kernel_info *info)
{
    uint32_t index = 0;
    for (; index < info->argument_count; index++) {
        const struct als_argument_info *argument = &info->arguments[index];
        LLVMValueRef old = LLVMGetParam(kernel, index), value = LLVMGetParam(entry, index);
        LLVMSetValueName2(value, argument->name, strlen(argument->name));
        if (is_structure(kernel, info, index))
            value = copy_structure(builder, entry, index, argument);
        else if (argument->kind == ALS_ARGUMENT_LOCAL)
            value = LLVMBuildAddrSpaceCast(builder, value, LLVMTypeOf(old), "");
        LLVMReplaceAllUsesWith(old, value);
    }
    for (size_t i = 0; i < COUNT_OF(hidden_arguments); i++) {
        LLVMValueRef primitive = find_hidden_argument(LLVMGetGlobalParent(entry), i);
        if (!primitive)
            continue;
        LLVMValueRef parameter = LLVMGetParam(entry, index++);
        LLVMSetValueName2(parameter, hidden_arguments[i], strlen(hidden_arguments[i]));
        FOR_EACH_USE (use, primitive)
            replace_instruction(LLVMGetUser(use), parameter);
    }
}

LLVMValueRef amdgcn_build_entry(LLVMModuleRef module, const struct als_kernel_info *info)
{
    map_types(module, convert_pointer);
    place_local_variables(module);
    LLVMValueRef kernel = LLVMGetNamedFunction(module, info->name);
    LLVMValueRef entry = declare_entry(kernel, info);
    LLVMBuilderRef builder = create_builder(kernel);
    LLVMPositionBuilderBefore(builder, first_instruction_from(LLVMGetEntryBasicBlock(kernel)));
    pass_arguments(builder, entry, kernel, info);
    llvm_move_body(entry, kernel);
    take_name(entry, kernel);
    LLVMDeleteFunction(kernel);
    place_private_variables(builder, entry);
    LLVMDisposeBuilder(builder);
    return entry;
}
