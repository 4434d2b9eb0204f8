// What the files that write a function as SPIR-V share.
//
// Each LLVM value is a row of scalar parts, whatever its type. An integer of up to 32 bits lies in a 32-bit
// part and one of up to 64 in a 64-bit part, with zeros above it; a wider one is cut into 32-bit limbs. So a
// driver sees integer arithmetic of only the two sizes that all of them do well.
#pragma once

#include "compiler/ir/build.h"
#include "compiler/spirv/variables.h"
#include "compiler/spirv/writer.h"

#define LIMB_BITS 32

struct part {
    spirv_id id;
    enum kind kind;
    unsigned bits;
    uint64_t position; // in bits, from the start of the value as it lies in memory
};

// In ascending position.
struct parts {
    struct part *items;
    unsigned count;
};

struct emitter {
    struct writer *writer;
    struct variables *variables;
    struct map values;
    spirv_id constants_address;
    LLVMValueRef refused; // an instruction that has no translation, if one was met
};

// parts.c

// A new row for a value of this type, without ids.
struct parts parts_for(struct emitter *emitter, LLVMTypeRef type);
// Of a constant, or of an instruction that has been written.
struct parts parts_of(struct emitter *emitter, LLVMValueRef value);
struct parts operand_parts(struct emitter *emitter, LLVMValueRef instruction, unsigned index);
// One of `count` equal runs.
struct parts slice_of(struct parts parts, unsigned count, unsigned index);
void copy_ids(struct parts to, struct parts from);

struct part integer_constant(struct emitter *emitter, unsigned bits, uint64_t value);
// An operation of two integer parts whose result is like the first, with the excess bits cleared.
struct part combine(struct emitter *emitter, SpvOp opcode, struct part left, struct part right);
struct part combine_with(struct emitter *emitter, SpvOp opcode, struct part left, uint64_t right);
// Any part's bits as an integer, and the id of a part like `shape` that has an integer's low bits.
struct part bits_of(struct emitter *emitter, struct part part);
spirv_id from_bits(struct emitter *emitter, struct part shape, struct part integer);
// Truncates an integer, or extends it with zeros.
struct part resize(struct emitter *emitter, struct part integer, unsigned bits);
// To all the bits of its kind.
struct part extend_sign(struct emitter *emitter, struct part integer);
// Fills `to` with the bits of `from`, moved up by `shift`. Bits that `from` lacks are zero.
void repack(struct emitter *emitter, struct parts to, struct parts from, int64_t shift);
void select_parts(struct emitter *emitter, struct parts result, spirv_id condition, struct parts if_true,
                  struct parts if_false);

// Each of these fills in the result of an instruction, or returns false if it cannot write it.

// emit_arithmetic.c: what works on each element by itself
bool emit_arithmetic(struct emitter *emitter, LLVMValueRef instruction, struct parts result);
// emit_wide.c: one element of an operation on integers of several limbs
bool emit_wide(struct emitter *emitter, LLVMOpcode opcode, struct parts result, struct parts left,
               struct parts right);
spirv_id emit_wide_comparison(struct emitter *emitter, LLVMIntPredicate predicate, struct parts left,
                              struct parts right);
// emit_memory.c
bool emit_memory_access(struct emitter *emitter, LLVMValueRef access, struct parts result);
bool emit_element_address(struct emitter *emitter, LLVMValueRef instruction, struct parts result);
// Reads the launch block at a multiple of 4.
void read_launch_block(struct emitter *emitter, uint32_t offset, struct parts result);
// emit_call.c: calls and fences
bool emit_call(struct emitter *emitter, LLVMValueRef call, struct parts result);
void emit_fence(struct emitter *emitter, LLVMValueRef fence);

spirv_id memory_semantics(struct emitter *emitter, LLVMAtomicOrdering ordering);
