// Changes to debug information that LLVM's C API lacks.
#pragma once

#include <llvm-c/Types.h>

LLVM_C_EXTERN_C_BEGIN

void llvm_clear_linkage_name(LLVMMetadataRef subprogram);
// A function's description under another name, and with no variables.
LLVMMetadataRef llvm_copy_subprogram(LLVMMetadataRef subprogram, const char *name);
// Removes a global variable's description, and returns its type; or NULL if it has none. The name has no NUL.
LLVMMetadataRef llvm_take_description(LLVMValueRef variable, const char **name, size_t *length);
// Of the compile units that have the language `from`. Both are DW_LANG numbers.
void llvm_change_source_language(LLVMModuleRef module, unsigned from, unsigned to);
// Takes address spaces out of the places of all variables, and forgets the global ones that have no place.
void llvm_flatten_variable_places(LLVMModuleRef module);

LLVM_C_EXTERN_C_END
