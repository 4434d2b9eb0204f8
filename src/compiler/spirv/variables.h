// Gives every variable its address, and turns constants into bytes.
#pragma once

#include "compiler/ir/map.h"
#include "compiler/ir/walk.h"
#include "util/bytes.h"

#include <llvm-c/Target.h>

struct address {
    uint64_t value;
    int relative; // how many times the address of the constants must be added
};

// A run of bytes, and the offsets of the 64-bit words in it that are relative addresses.
struct constant_image {
    uint8_t *bytes;
    size_t size;
    LIST(uint32_t) relocations;
};

struct variables {
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    struct map addresses;
    LIST(struct address *) owned;
    uint64_t local_bytes;
    uint64_t private_bytes;
    struct constant_image constants;
    LLVMValueRef refused; // a constant that has no image, if one was met
};

// Places the module's variables and the function's stack slots.
void place_variables(struct variables *variables, LLVMValueRef function);
void free_variables(struct variables *variables);

// Of a global variable or a stack slot; NULL for any other value.
const struct address *address_of(const struct variables *variables, LLVMValueRef variable);

// The image of a constant as it would lie in memory.
struct constant_image image_of(struct variables *variables, LLVMValueRef constant);
void free_image(struct constant_image *image);
// Up to 64 bits, from any bit.
uint64_t read_image(const struct constant_image *image, uint64_t position, unsigned bits);

// In bits, from the start of a vector, an array or a structure.
uint64_t member_position(LLVMTargetDataRef layout, LLVMTypeRef type, unsigned index);
