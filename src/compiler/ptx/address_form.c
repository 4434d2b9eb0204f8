#include "compiler/ptx/address_form.h"

#include "compiler/bindings/surgery.h"
#include "compiler/ir/build.h"
#include "compiler/ptx/plan.h"

#define MAX_DEPTH 16

// The ways to extend a narrow value that give what the address holds. Both do for a full one.
enum extension {
    SIGNED = 1,
    UNSIGNED = 2,
    EITHER = SIGNED | UNSIGNED,
};

struct expansion {
    struct address_form form;
    LLVMTargetDataRef layout;
    bool overflowed;
};

static bool is_narrow(LLVMValueRef value)
{
    return is_integer(LLVMTypeOf(value)) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) < 64;
}

static uint64_t extend(LLVMValueRef constant, enum extension extension)
{
    return extension == UNSIGNED ? LLVMConstIntGetZExtValue(constant)
                                 : (uint64_t)LLVMConstIntGetSExtValue(constant);
}

static void add_term(struct expansion *expansion, LLVMValueRef value, enum extension extension,
                     uint64_t scale)
{
    struct address_form *form = &expansion->form;
    bool is_unsigned =
        extension == UNSIGNED && is_narrow(value) && !llvm_is_never_negative(expansion->layout, value);
    unsigned i = 0;
    while (i < form->count && (form->terms[i].value != value || form->terms[i].is_unsigned != is_unsigned))
        i++;
    expansion->overflowed |= i == PTX_MAX_TERMS;
    if (i == PTX_MAX_TERMS)
        return;
    form->count += i == form->count;
    form->terms[i] =
        (struct address_term){value, is_unsigned, (int64_t)((uint64_t)form->terms[i].scale + scale)};
}

static void expand(struct expansion *expansion, LLVMValueRef value, enum extension extension, uint64_t scale,
                   int depth);

static void expand_indices(struct expansion *expansion, LLVMValueRef address, int depth)
{
    expand(expansion, LLVMGetOperand(address, 0), EITHER, 1, depth);
    LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
    for (int i = 1; i < LLVMGetNumOperands(address); i++) {
        LLVMValueRef index = LLVMGetOperand(address, i);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned field = (unsigned)LLVMConstIntGetZExtValue(index);
            expansion->form.constant += (int64_t)LLVMOffsetOfElement(expansion->layout, type, field);
            type = LLVMStructGetTypeAtIndex(type, field);
            continue;
        }
        type = i > 1 ? LLVMGetElementType(type) : type;
        expand(expansion, index, SIGNED, LLVMABISizeOfType(expansion->layout, type), depth);
    }
}

// Of the given ways, those that may be applied to the operands instead.
static enum extension passes_through(LLVMValueRef operation, enum extension extension)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(operation);
    if (opcode == LLVMOr)
        return LLVMGetIsDisjoint(operation) ? extension : 0;
    bool scales =
        (opcode == LLVMMul || opcode == LLVMShl) && LLVMIsAConstantInt(LLVMGetOperand(operation, 1));
    if (opcode != LLVMAdd && opcode != LLVMSub && !scales)
        return 0;
    if (!is_narrow(operation))
        return extension;
    extension &= (LLVMGetNSW(operation) ? SIGNED : 0) | (LLVMGetNUW(operation) ? UNSIGNED : 0);
    // A difference that is not negative can have operands that are.
    return extension == EITHER && opcode == LLVMSub ? SIGNED : extension;
}

static bool expand_operation(struct expansion *expansion, LLVMValueRef value, enum extension extension,
                             uint64_t scale, int depth)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    bool keeps_sign = opcode == LLVMSExt && (extension & SIGNED || !is_narrow(value));
    if (keeps_sign || opcode == LLVMZExt) {
        enum extension inner = keeps_sign ? SIGNED : LLVMGetNNeg(value) ? EITHER : UNSIGNED;
        expand(expansion, LLVMGetOperand(value, 0), inner, scale, depth);
        return true;
    }
    extension = passes_through(value, extension);
    if (!extension)
        return false;
    LLVMValueRef left = LLVMGetOperand(value, 0), right = LLVMGetOperand(value, 1);
    if (opcode == LLVMMul) {
        expand(expansion, left, extension, scale * extend(right, extension), depth);
    } else if (opcode == LLVMShl) {
        expand(expansion, left, extension, scale << (LLVMConstIntGetZExtValue(right) & 63), depth);
    } else {
        expand(expansion, left, extension, scale, depth);
        expand(expansion, right, extension, opcode == LLVMSub ? -scale : scale, depth);
    }
    return true;
}

static void expand(struct expansion *expansion, LLVMValueRef value, enum extension extension, uint64_t scale,
                   int depth)
{
    bool is_offset = LLVMIsAGetElementPtrInst(value) ||
                     (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr);
    if (expansion->overflowed)
        return;
    if (LLVMIsAConstantInt(value))
        expansion->form.constant =
            (int64_t)((uint64_t)expansion->form.constant + scale * extend(value, extension));
    else if (depth && is_offset)
        expand_indices(expansion, value, depth - 1);
    else if (!depth || !LLVMIsAInstruction(value) ||
             !expand_operation(expansion, value, extension, scale, depth - 1))
        add_term(expansion, value, extension, scale);
}

struct address_form ptx_form_of(LLVMValueRef access)
{
    LLVMValueRef address = accessed_address(access);
    struct expansion expansion = {.layout = layout_of(function_of(access))};
    expand(&expansion, address, EITHER, 1, MAX_DEPTH);
    struct address_form form =
        expansion.overflowed ? (struct address_form){1, {{address, false, 1}}} : expansion.form;
    form.alignment = PTX_WIDEST_ACCESS;
    for (unsigned i = 0; i < form.count; i++) {
        unsigned zeros = (unsigned)__builtin_ctzll((uint64_t)form.terms[i].scale | PTX_WIDEST_ACCESS) +
                         llvm_trailing_zeros(expansion.layout, form.terms[i].value);
        if (zeros < 32 && 1u << zeros < form.alignment)
            form.alignment = 1u << zeros;
    }
    return form;
}

bool ptx_have_same_terms(const struct address_form *first, const struct address_form *second)
{
    unsigned matches = 0;
    for (unsigned i = 0; i < first->count && first->count == second->count; i++) {
        const struct address_term *a = &first->terms[i];
        for (const struct address_term *b = second->terms; b < second->terms + second->count; b++)
            matches += a->value == b->value && a->is_unsigned == b->is_unsigned && a->scale == b->scale;
    }
    return matches == first->count;
}
