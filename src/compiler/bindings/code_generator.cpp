#include "compiler/bindings/code_generator.h"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Pass.h>
#include <llvm/Target/TargetMachine.h>

namespace
{

class skipping_manager final : public llvm::legacy::PassManager
{
  public:
    explicit skipping_manager(const char *const *names) : skipped(names)
    {
    }

    void add(llvm::Pass *pass) override
    {
        for (const char *const *name = skipped; *name; name++) {
            if (pass->getPassName() == *name) {
                delete pass;
                return;
            }
        }
        PassManager::add(pass);
    }

  private:
    const char *const *skipped;
};

} // namespace

bool llvm_generate_code(LLVMTargetMachineRef machine, LLVMModuleRef module, LLVMCodeGenFileType kind,
                        const char *const *skipped, als_bytes *code)
{
    auto *target = reinterpret_cast<llvm::TargetMachine *>(machine);
    llvm::unwrap(module)->setDataLayout(target->createDataLayout());
    llvm::SmallVector<char, 0> bytes;
    {
        llvm::raw_svector_ostream stream(bytes);
        skipping_manager passes(skipped);
        if (target->addPassesToEmitFile(passes, stream, nullptr,
                                        kind == LLVMAssemblyFile ? llvm::CodeGenFileType::AssemblyFile
                                                                 : llvm::CodeGenFileType::ObjectFile))
            return false;
        passes.run(*llvm::unwrap(module));
    }
    als_bytes_append(code, bytes.data(), bytes.size());
    return true;
}
