#include "compiler/portable/modules.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <llvm-c/Linker.h>

struct handler {
    LLVMDiagnosticHandler function;
    void *data;
};

static void log_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *log)
{
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
        return;
    char *text = LLVMGetDiagInfoDescription(diagnostic);
    als_bytes_printf(log, "error: %s\n", text);
    LLVMDisposeMessage(text);
}

// Without a handler, LLVM answers an error by ending the process.
static struct handler swap_handler(LLVMContextRef context, struct handler handler)
{
    struct handler old = {LLVMContextGetDiagnosticHandler(context), LLVMContextGetDiagnosticContext(context)};
    LLVMContextSetDiagnosticHandler(context, handler.function, handler.data);
    return old;
}

LLVMModuleRef read_module(LLVMContextRef context, const void *bitcode, size_t size, struct als_bytes *log)
{
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(bitcode, size, "program", false);
    struct handler old = swap_handler(context, (struct handler){log_diagnostic, log});
    LLVMModuleRef module = NULL;
    LLVMParseBitcodeInContext2(context, buffer, &module);
    swap_handler(context, old);
    LLVMDisposeMemoryBuffer(buffer);
    return module;
}

LLVMModuleRef read_module_lazily(LLVMContextRef context, const void *bitcode, size_t size,
                                 struct als_bytes *log)
{
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(bitcode, size, "program", false);
    struct handler old = swap_handler(context, (struct handler){log_diagnostic, log});
    LLVMModuleRef module = NULL;
    if (LLVMGetBitcodeModuleInContext2(context, buffer, &module))
        LLVMDisposeMemoryBuffer(buffer);
    swap_handler(context, old);
    return module;
}

bool join_modules(LLVMModuleRef destination, LLVMModuleRef source, struct als_bytes *log)
{
    LLVMContextRef context = LLVMGetModuleContext(destination);
    struct handler old = swap_handler(context, (struct handler){log_diagnostic, log});
    bool failed = LLVMLinkModules2(destination, source);
    swap_handler(context, old);
    return !failed;
}
