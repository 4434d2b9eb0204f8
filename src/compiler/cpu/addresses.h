// What the vectorizer's loads and stores share.
#pragma once

#include "compiler/cpu/lanes.h"

// A plain load, or if `value` is not NULL a store, that stands for the scalar `access` or a part of it.
LLVMValueRef emit_access(struct vectorizer *v, LLVMValueRef access, LLVMTypeRef type, LLVMValueRef address,
                         LLVMValueRef value);

// One of LLVM's masked intrinsics: a gather or scatter if `address` is a vector.
LLVMValueRef emit_masked_access(struct vectorizer *v, LLVMValueRef access, LLVMValueRef address,
                                LLVMValueRef value);

// All lanes of what a store writes; NULL for a load.
LLVMValueRef stored_vector(struct vectorizer *v, LLVMValueRef access);

// A load or store for each lane, at the given addresses.
LLVMValueRef access_each_lane(struct vectorizer *v, LLVMValueRef access, const LLVMValueRef *addresses);

// permute_table.c: `root` is the pointer that the address starts from, and `offsets` has an i32 for each
// lane.
bool can_permute_table(const struct vectorizer *v, LLVMValueRef access, LLVMValueRef root);
LLVMValueRef permute_table(struct vectorizer *v, LLVMValueRef load, LLVMValueRef table, LLVMValueRef offsets);
