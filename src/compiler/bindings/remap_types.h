// Changes types throughout a module, which LLVM's C API cannot.
#pragma once

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct type_mapper {
    // Asked of whole types, those of functions included; it must give the same answer each time.
    LLVMTypeRef (*map)(struct type_mapper *mapper, LLVMTypeRef type);
};

// A function whose type changes, or a variable whose address space does, is replaced by a new one of the same
// name.
void remap_types(LLVMModuleRef module, struct type_mapper *mapper);

#ifdef __cplusplus
}
#endif
