#include "compiler/bindings/remap_types.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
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

// A cast between two address spaces that become one is no longer valid.
class CastFolder final : public llvm::ValueMaterializer
{
    llvm::ValueToValueMapTy &values;
    Remapper &types;

  public:
    CastFolder(llvm::ValueToValueMapTy &values, Remapper &types) : values(values), types(types)
    {
    }

    llvm::Value *materialize(llvm::Value *value) override
    {
        auto *cast = llvm::dyn_cast<llvm::ConstantExpr>(value);
        if (!cast || cast->getOpcode() != llvm::Instruction::AddrSpaceCast)
            return nullptr;
        llvm::Type *type = types.remapType(cast->getType());
        llvm::Constant *pointer =
            llvm::MapValue(cast->getOperand(0), values, llvm::RF_NoModuleLevelChanges, &types, this);
        return pointer->isNullValue() ? llvm::Constant::getNullValue(type)
                                      : llvm::ConstantExpr::getPointerBitCastOrAddrSpaceCast(pointer, type);
    }
};

void remove_idle_casts(llvm::Function &function)
{
    for (llvm::Instruction &cast : llvm::make_early_inc_range(llvm::instructions(function))) {
        if (llvm::isa<llvm::AddrSpaceCastInst>(cast) && cast.getType() == cast.getOperand(0)->getType()) {
            cast.replaceAllUsesWith(cast.getOperand(0));
            cast.eraseFromParent();
        }
    }
}

void replace(llvm::GlobalObject &old, llvm::GlobalObject *replacement)
{
    replacement->copyMetadata(&old, 0);
    std::string name = old.getName().str();
    old.replaceAllUsesWith(replacement);
    old.eraseFromParent();
    // Unlike takeName, this recognises an intrinsic.
    replacement->setName(name);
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

// Leaves the old variable empty, with its uses.
llvm::GlobalVariable *move_variable(llvm::GlobalVariable &old, unsigned space)
{
    auto *variable = new llvm::GlobalVariable(
        *old.getParent(), old.getValueType(), old.isConstant(), old.getLinkage(),
        old.hasInitializer() ? old.getInitializer() : nullptr, "", &old, old.getThreadLocalMode(), space);
    variable->copyAttributesFrom(&old);
    variable->takeName(&old);
    old.setInitializer(nullptr);
    return variable;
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
    llvm::SmallVector<llvm::GlobalVariable *> moved;
    for (llvm::GlobalVariable &variable : llvm::make_early_inc_range(whole.globals())) {
        llvm::Type *type = types.remapType(variable.getType());
        if (type != variable.getType()) {
            values[&variable] = move_variable(variable, type->getPointerAddressSpace());
            moved.push_back(&variable);
        }
    }
    CastFolder casts(values, types);
    llvm::ValueMapper value_mapper(values, llvm::RF_IgnoreMissingLocals | llvm::RF_NoModuleLevelChanges,
                                   &types, &casts);
    for (llvm::GlobalVariable &variable : whole.globals()) {
        if (variable.hasInitializer())
            variable.replaceInitializer(value_mapper.mapConstant(*variable.getInitializer()));
    }
    for (llvm::Function &function : whole) {
        value_mapper.remapFunction(function);
        remove_idle_casts(function);
    }
    values.clear();
    for (llvm::GlobalVariable *variable : moved) {
        variable->removeDeadConstantUsers();
        variable->eraseFromParent();
    }
    for (llvm::Function &function : llvm::make_early_inc_range(whole)) {
        if (auto renamed = llvm::Intrinsic::remangleIntrinsicFunction(&function)) {
            function.replaceAllUsesWith(*renamed);
            function.eraseFromParent();
        }
    }
}
