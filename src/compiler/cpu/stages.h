// The work-group compiler: from the code of one work-item to a function that runs work-groups.
#pragma once

#include "compiler/cpu/plan.h"

#include <llvm-c/Types.h>

// Sees the module after each stage.
struct stage_observer {
    void (*saw)(struct stage_observer *observer, const char *stage, LLVMModuleRef module);
};

// Changes a module from prepare_kernel into one that defines what cpu_abi.h names, and sets the plan's gang
// and costs. The observer may be NULL.
void compile_work_group(LLVMModuleRef module, struct plan *plan, struct stage_observer *observer);
