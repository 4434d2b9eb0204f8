#include "compiler/ptx/backend.h"

#include "compiler/ptx/machine.h"
#include "compiler/ptx/stages.h"

#include <llvm-c/Core.h>
#include <string.h>

struct diagnostics {
    struct als_bytes *log;
    bool failed;
};

// Warnings are about pragmas that could not be followed, which no kernel needs to hear.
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

static bool read_variant(const struct als_generate_request *request, struct als_ptx_variant *variant)
{
    if (request->variant_size != sizeof(*variant) || request->kernel >= request->program->kernel_count)
        return false;
    memcpy(variant, request->variant, sizeof(*variant));
    return variant->known_count <= ALS_PTX_MAX_KNOWN_WORDS && variant->merging <= ALS_PTX_MERGE_GROUPS &&
           variant->items[0] <= PTX_MAX_ITEMS && variant->items[1] <= PTX_MAX_ITEMS &&
           variant->items[0] * variant->items[1] <= PTX_MAX_ITEMS;
}

enum als_compile_status generate_ptx_code(const struct als_generate_request *request, struct als_bytes *code,
                                          struct als_bytes *log)
{
    struct als_ptx_variant variant;
    if (!read_variant(request, &variant)) {
        als_bytes_printf(log, "error: a thread can take on at most %d work-items\n", PTX_MAX_ITEMS);
        return ALS_COMPILE_BAD_INPUT;
    }
    struct ptx_plan plan = {&variant, &request->program->kernels[request->kernel],
                            ptx_open_machine(&variant, log)};
    if (!plan.machine)
        return ALS_COMPILE_FAILED;

    struct diagnostics diagnostics = {log};
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(context, note_diagnostic, &diagnostics);
    LLVMModuleRef module = ptx_compile_kernel(context, request->program, &plan, log);
    als_bytes_append(code, &plan.needs, sizeof(plan.needs));
    bool made = module && ptx_emit(&plan, module, code, log) && !diagnostics.failed;
    LLVMContextDispose(context);
    LLVMDisposeTargetMachine(plan.machine);
    return made ? ALS_COMPILE_OK : ALS_COMPILE_FAILED;
}
