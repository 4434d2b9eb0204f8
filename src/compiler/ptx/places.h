// Where a work-item stands, as calls that LLVM can move and bound. They hide how work-items are laid out on
// threads until that is chosen. The argument of each is the item's number within its thread.
#pragma once

#include "compiler/ptx/plan.h"

enum ptx_place {
    PLACE_LAUNCH = 0,       // the launch block
    PLACE_LOCAL_MEMORY = 1, // of the item's work-group
    PLACE_IS_INSIDE = 2,    // whether the range has this item
    // Each of these has three dimensions.
    PLACE_INDEX = 3, // the global id less its offset, in a kernel that cannot see its groups
    PLACE_LOCAL_ID = PLACE_INDEX + 3,
    PLACE_GROUP = PLACE_LOCAL_ID + 3,
    PLACE_NONE = PLACE_GROUP + 3,
};

// Ids are 32 bits wide in a small range.
void ptx_declare_places(LLVMModuleRef module, const struct ptx_plan *plan);
// For item 0.
LLVMValueRef ptx_build_place(LLVMBuilderRef builder, enum ptx_place place);
enum ptx_place ptx_place_of(LLVMValueRef value);
void ptx_remove_places(LLVMModuleRef module);

// Reads one dimension of a special register such as "tid", which is below `limit`.
LLVMValueRef ptx_read_register(LLVMBuilderRef builder, const char *name, unsigned dimension, uint64_t limit);
// a * b + c, for ids, which never wrap.
LLVMValueRef ptx_build_id(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b, LLVMValueRef c);
