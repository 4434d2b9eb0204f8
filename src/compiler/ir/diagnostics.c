#include "compiler/ir/diagnostics.h"

// Warnings are about such things as pragmas that could not be followed, which no kernel needs to hear.
static void note_diagnostic(LLVMDiagnosticInfoRef info, void *data)
{
    struct diagnostics *diagnostics = data;
    if (LLVMGetDiagInfoSeverity(info) != LLVMDSError)
        return;
    char *description = LLVMGetDiagInfoDescription(info);
    als_bytes_printf(diagnostics->log, "error: %s\n", description);
    LLVMDisposeMessage(description);
    diagnostics->failed = true;
}

void begin_diagnostics(struct diagnostics *diagnostics, LLVMContextRef context, struct als_bytes *log)
{
    *diagnostics = (struct diagnostics){
        .context = context,
        .log = log,
        .outer_handler = LLVMContextGetDiagnosticHandler(context),
        .outer_data = LLVMContextGetDiagnosticContext(context),
    };
    LLVMContextSetDiagnosticHandler(context, note_diagnostic, diagnostics);
}

bool end_diagnostics(const struct diagnostics *diagnostics)
{
    LLVMContextSetDiagnosticHandler(diagnostics->context, diagnostics->outer_handler,
                                    diagnostics->outer_data);
    return !diagnostics->failed;
}
