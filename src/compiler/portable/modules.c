#include "compiler/portable/modules.h"

#include "compiler/ir/diagnostics.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <llvm-c/Linker.h>

LLVMModuleRef read_module(LLVMContextRef context, const void *bitcode, size_t size, struct als_bytes *log)
{
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(bitcode, size, "program", false);
    struct diagnostics diagnostics;
    begin_diagnostics(&diagnostics, context, log);
    LLVMModuleRef module = NULL;
    LLVMParseBitcodeInContext2(context, buffer, &module);
    end_diagnostics(&diagnostics);
    LLVMDisposeMemoryBuffer(buffer);
    return module;
}

LLVMModuleRef read_module_lazily(LLVMContextRef context, const void *bitcode, size_t size,
                                 struct als_bytes *log)
{
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(bitcode, size, "program", false);
    struct diagnostics diagnostics;
    begin_diagnostics(&diagnostics, context, log);
    LLVMModuleRef module = NULL;
    if (LLVMGetBitcodeModuleInContext2(context, buffer, &module))
        LLVMDisposeMemoryBuffer(buffer);
    end_diagnostics(&diagnostics);
    return module;
}

bool join_modules(LLVMModuleRef destination, LLVMModuleRef source, struct als_bytes *log)
{
    LLVMContextRef context = LLVMGetModuleContext(destination);
    struct diagnostics diagnostics;
    begin_diagnostics(&diagnostics, context, log);
    bool failed = LLVMLinkModules2(destination, source);
    end_diagnostics(&diagnostics);
    return !failed;
}
