#include "compiler/bindings/remap_types.h"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace
{

class Remapper final : public llvm::ValueMapTypeRemapper
{
    type_mapper *mapper;

  public:
    explicit Remapper(type_mapper *mapper) : mapper(mapper)
    {
    }

    llvm::Type *remapType(llvm::Type *type) override
    {
        return llvm::unwrap(mapper->map(mapper, llvm::wrap(type)));
    }
};

void replace(llvm::GlobalObject &old, llvm::GlobalObject *replacement)
{
    replacement->copyMetadata(&old, 0);
    replacement->takeName(&old);
    old.replaceAllUsesWith(replacement);
    old.eraseFromParent();
}

void retype(llvm::Function &function, llvm::FunctionType *type)
{
    auto *replacement = llvm::Function::Create(type, function.getLinkage(), function.getAddressSpace());
    function.getParent()->getFunctionList().insert(function.getIterator(), replacement);
    replacement->copyAttributesFrom(&function);
    replacement->splice(replacement->end(), &function);
    for (auto [from, to] : llvm::zip(function.args(), replacement->args())) {
        from.mutateType(to.getType());
        from.replaceAllUsesWith(&to);
        to.takeName(&from);
    }
    replace(function, replacement);
}

} // namespace

void remap_types(LLVMModuleRef module, type_mapper *mapper)
{
    llvm::Module &whole = *llvm::unwrap(module);
    Remapper types(mapper);
    for (llvm::Function &function : llvm::make_early_inc_range(whole)) {
        llvm::Type *type = types.remapType(function.getFunctionType());
        if (type != function.getFunctionType())
            retype(function, llvm::cast<llvm::FunctionType>(type));
    }

    llvm::ValueToValueMapTy values;
    llvm::ValueMapper value_mapper(values, llvm::RF_IgnoreMissingLocals | llvm::RF_NoModuleLevelChanges,
                                   &types);
    for (llvm::GlobalVariable &variable : whole.globals()) {
        if (variable.hasInitializer())
            variable.replaceInitializer(value_mapper.mapConstant(*variable.getInitializer()));
    }
    for (llvm::Function &function : whole)
        value_mapper.remapFunction(function);
}
