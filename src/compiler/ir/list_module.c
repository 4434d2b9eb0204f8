#include "compiler/ir/list_module.h"

#include <llvm-c/Core.h>

void list_module(LLVMModuleRef module, const char *stage)
{
    if (!wants_stage(stage))
        return;
    char *text = LLVMPrintModuleToString(module);
    add_stage(stage, text);
    LLVMDisposeMessage(text);
}

void list_assembly(LLVMModuleRef module, LLVMTargetMachineRef machine)
{
    if (!wants_listing("s"))
        return;
    LLVMModuleRef copy = LLVMCloneModule(module);
    LLVMMemoryBufferRef text;
    char *message;
    LLVMSetTargetMachineAsmVerbosity(machine, true);
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, copy, LLVMAssemblyFile, &message, &text)) {
        LLVMDisposeMessage(message);
    } else {
        add_listing("s", LLVMGetBufferStart(text), LLVMGetBufferSize(text));
        LLVMDisposeMemoryBuffer(text);
    }
    LLVMDisposeModule(copy);
}
