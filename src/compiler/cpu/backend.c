#include "compiler/cpu/backend.h"

#include "compiler/cpu/stages.h"
#include "compiler/ir/pipeline.h"
#include "compiler/portable/prepare_kernel.h"

#include <llvm-c/Core.h>
#include <stdlib.h>
#include <string.h>

// Writes each stage to the folder that ALSIKE_DUMP names.
struct dumper {
    struct stage_observer observer;
    const char *folder;
    const char *kernel;
    unsigned stage;
};

static void dump_stage(struct stage_observer *observer, const char *stage, LLVMModuleRef module)
{
    struct dumper *dumper = (struct dumper *)observer;
    struct als_bytes path = {0};
    als_bytes_printf(&path, "%s/%s.%u-%s.ll", dumper->folder, dumper->kernel, ++dumper->stage, stage);
    char *error = NULL;
    if (!strchr(dumper->kernel, '/') && LLVMPrintModuleToFile(module, als_bytes_text(&path), &error))
        LLVMDisposeMessage(error);
    als_bytes_free(&path);
}

static bool is_power_of_two_up_to(uint32_t value, uint32_t limit)
{
    return value <= limit && (value & (value - 1)) == 0;
}

static bool read_variant(const struct als_generate_request *request, struct als_cpu_variant *variant)
{
    if (request->variant_size != sizeof(*variant) || request->kernel >= request->program->kernel_count)
        return false;
    memcpy(variant, request->variant, sizeof(*variant));
    return variant->known_count <= ALS_CPU_MAX_KNOWN_WORDS &&
           is_power_of_two_up_to(variant->width, MAX_WIDTH) && is_power_of_two_up_to(variant->rows, MAX_ROWS);
}

enum als_compile_status generate_cpu_code(const struct als_generate_request *request, struct als_bytes *code,
                                          struct als_bytes *log)
{
    struct als_cpu_variant variant;
    if (!read_variant(request, &variant)) {
        als_bytes_printf(log, "error: the width must be a power of two up to %d, and the rows one up to %d\n",
                         MAX_WIDTH, MAX_ROWS);
        return ALS_COMPILE_BAD_INPUT;
    }
    struct machine machine;
    if (!machine_open(&machine, &variant, true, log))
        return ALS_COMPILE_FAILED;

    struct plan plan = {&variant, &request->program->kernels[request->kernel], &machine};
    struct dumper dumper = {{dump_stage}, getenv("ALSIKE_DUMP"), plan.kernel->name};
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module =
        prepare_kernel(context, request->program, request->kernel, &machine.abilities, log);
    if (module)
        compile_work_group(module, &plan, dumper.folder ? &dumper.observer : NULL);
    bool made = module && verify_module(module, "the work-group compiler", log) &&
                machine_emit(&machine, module, code, log);
    LLVMContextDispose(context);
    machine_close(&machine);
    return made ? ALS_COMPILE_OK : ALS_COMPILE_FAILED;
}
