#pragma once

#include <llvm-c/Types.h>

// On each function of a program that does not need float division and square roots correctly rounded.
#define MARK_MAY_ESTIMATE "alsike-may-estimate"

void choose_own_forms(LLVMModuleRef module, const char *prefix);
