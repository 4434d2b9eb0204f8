#include "compiler/bindings/debug_info.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

void llvm_clear_linkage_name(LLVMMetadataRef subprogram)
{
    unwrap<DISubprogram>(subprogram)->replaceLinkageName(nullptr);
}

LLVMMetadataRef llvm_copy_subprogram(LLVMMetadataRef subprogram, const char *name)
{
    auto *old = unwrap<DISubprogram>(subprogram);
    return wrap(DISubprogram::getDistinct(old->getContext(), old->getScope(), name, "", old->getFile(),
                                          old->getLine(), old->getType(), old->getLine(), nullptr, 0, 0,
                                          DINode::FlagArtificial, old->getSPFlags(), old->getUnit()));
}

LLVMMetadataRef llvm_take_description(LLVMValueRef variable, const char **name, size_t *length)
{
    auto *global = unwrap<GlobalVariable>(variable);
    auto *description = cast_or_null<DIGlobalVariableExpression>(global->getMetadata(LLVMContext::MD_dbg));
    if (!description)
        return nullptr;
    global->eraseMetadata(LLVMContext::MD_dbg);
    *name = description->getVariable()->getName().data();
    *length = description->getVariable()->getName().size();
    return wrap(description->getVariable()->getType());
}

void llvm_change_source_language(LLVMModuleRef module, unsigned from, unsigned to)
{
    Module &whole = *unwrap(module);
    NamedMDNode *units = whole.getOrInsertNamedMetadata("llvm.dbg.cu");
    ValueToValueMapTy changes;
    for (unsigned i = 0; i < units->getNumOperands(); i++) {
        auto *old = cast<DICompileUnit>(units->getOperand(i));
        if (old->getSourceLanguage().getName() != from)
            continue;
        auto *unit = DICompileUnit::getDistinct(whole.getContext(), DISourceLanguageName(to), old->getFile(),
                                                old->getProducer(), false, "", 0, "", old->getEmissionKind(),
                                                old->getEnumTypes(), old->getRetainedTypes(),
                                                old->getGlobalVariables(), nullptr, nullptr, 0, false, false,
                                                old->getNameTableKind(), false, "", "");
        changes.MD()[old].reset(unit);
        units->setOperand(i, unit);
    }
    ValueMapper mapper(changes, RF_ReuseAndMutateDistinctMDs | RF_IgnoreMissingLocals);
    for (MDNode *unit : units->operands())
        mapper.mapMDNode(*unit);
    for (Function &function : whole)
        mapper.remapFunction(function);
}

static DIExpression *flatten(DIExpression *place)
{
    unsigned space = 0;
    const DIExpression *rest = DIExpression::extractAddressClass(place, space);
    return DIExpression::get(place->getContext(), rest ? rest->getElements() : ArrayRef<uint64_t>());
}

void llvm_flatten_variable_places(LLVMModuleRef module)
{
    Module &whole = *unwrap(module);
    for (Function &function : whole) {
        for (Instruction &instruction : instructions(function)) {
            for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
                record.setExpression(flatten(record.getExpression()));
        }
    }
    SmallVector<Metadata *> placed;
    for (GlobalVariable &global : whole.globals()) {
        auto *old = cast_or_null<DIGlobalVariableExpression>(global.getMetadata(LLVMContext::MD_dbg));
        if (!old)
            continue;
        auto *description = DIGlobalVariableExpression::get(whole.getContext(), old->getVariable(),
                                                            flatten(old->getExpression()));
        global.setMetadata(LLVMContext::MD_dbg, description);
        placed.push_back(description);
    }
    for (DICompileUnit *unit : whole.debug_compile_units()) {
        unit->replaceGlobalVariables(MDTuple::get(whole.getContext(), placed));
        placed.clear();
    }
}
