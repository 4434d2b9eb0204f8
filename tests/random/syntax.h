// A random test case: a kernel as a syntax tree, with its launch and its memory.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MOST_LANES 4
#define MOST_VARIABLES 256
#define MOST_MEMORIES 32
#define MOST_FUNCTIONS 4
#define MOST_GROUP_ITEMS 256

// Each signed integer is followed by its unsigned twin. RECORD is the case's one structure.
enum scalar {
    CHAR,
    UCHAR,
    SHORT,
    USHORT,
    INT,
    UINT,
    LONG,
    ULONG,
    FLOAT,
    DOUBLE,
    RECORD
};

struct type {
    enum scalar scalar;
    unsigned lanes;
};

// Integers are extended to 64 bits, and floats are their bits. A record has a lane for each field. A pointer
// is a byte offset into its variable's memory.
struct value {
    uint64_t lane[MOST_LANES];
};

struct record {
    unsigned field_count;
    enum scalar fields[MOST_LANES];
    unsigned offsets[MOST_LANES];
    unsigned size;
};

enum operation {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    AND,
    OR,
    XOR,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    LESS,
    LESS_EQUAL,
    GREATER,
    GREATER_EQUAL,
    EQUAL,
    UNEQUAL,
    BOTH,
    EITHER,
    MINIMUM,
    MAXIMUM,
    ROTATE,
    HIGH_PRODUCT,
    SATURATED_SUM,
    COUNT_ONES,
    LEADING_ZEROS,
    MAGNITUDE,
    FLOOR,
    SQUARE_ROOT,
    FUSED_MULTIPLY_ADD,
};

enum query {
    GLOBAL_ID,
    LOCAL_ID,
    GROUP_ID,
    GLOBAL_SIZE,
    LOCAL_SIZE,
    GROUP_COUNT,
    GLOBAL_OFFSET
};

enum space {
    GLOBAL,
    CONSTANT,
    LOCAL,
    PRIVATE
};

// A buffer or an array.
struct memory {
    unsigned number;
    enum space space;
    struct type element;
    unsigned capacity; // in elements; a buffer is then cut down to what the kernel touches
    enum {
        ANY_CONTENT,
        SMALL_CONTENT,
        EQUAL_CONTENT
    } content;
    bool read_only;
    bool has_atomics;
    enum operation atomic; // the one operation of its atomics, so that they commute
    bool starts_at_guard;  // rather than ends at it
};

struct variable {
    unsigned number;
    char name[12];
    struct type type; // of what it points to, if it has a memory
    enum {
        AUTOMATIC,
        PARAMETER,
        ARRAY
    } storage;
    struct function *owner;
    bool uniform; // over the work-group, wherever a barrier may stand
    bool assignable;
    bool scratch;               // changed only by the construct that it was made for, and used by no helper
    bool steers;                // a loop counter or an index, rather than data
    struct expression *initial; // of an automatic variable
    struct value argument;      // of a kernel's parameter; for a pointer, the origin of a sub-buffer

    struct memory *memory;
    struct expression *home;  // an index at which work-items are unlikely to meet
    struct expression *limit; // of the indices known to be in range; NULL if the pointer moves
    bool is_restrict;
    bool starts_zeroed;
};

enum expression_kind {
    LITERAL,
    VARIABLE,
    QUERY,
    OPERATION,
    CONVERSION,
    BITS,
    CHOICE,
    VECTOR,
    SWIZZLE,
    ELEMENT,
    ADDRESS
};

// Expressions have no side effects, and may be shared.
struct expression {
    enum expression_kind kind;
    struct type type;
    unsigned operand_count;
    struct expression *operands[MOST_LANES];
    enum operation operation;
    enum query query;
    unsigned dimension;
    struct value literal; // or a swizzle's lanes
    struct variable *variable;
    unsigned field; // of a record's element, from 1; 0 for the whole element

    // The reference met signed overflow, a division that is undefined, or a NaN about to show its bits here.
    // The printed kernel then spells out what the reference did; elsewhere it keeps the plain operator.
    bool needs_care;
    bool confined; // its index has been repaired once
    bool sealed;   // uniform, though its parts are not
};

enum statement_kind {
    ASSIGN,
    STORE,
    ATOMIC,
    TICKET,
    CALL,
    BARRIER,
    BLOCK,
    IF,
    FOR,
    DO,
    SWITCH,
    CASE,
    DEFAULT,
    LABEL,
    GOTO,
    BREAK,
    CONTINUE,
    RETURN,
};

struct statement {
    enum statement_kind kind;
    struct statement *next;
    bool removed;
    struct variable *variable;  // assigned
    unsigned lane;              // of it, from 1; 0 for all
    struct expression *element; // stored to
    struct expression *value;   // or the condition
    struct statement *body, *otherwise, *start, *step, *label;
    unsigned number; // of a case or a label
    bool fences_global;
    struct function *function;
    struct expression *arguments[2];
};

// A helper has two value parameters. It may also use those of the kernel's variables that never change, which
// the printer adds to its parameters.
struct function {
    unsigned number; // 0 is the kernel
    struct type result;
    struct variable *parameters[2];
    struct statement *body;
    bool has_barriers;
    bool never_inline;
};

struct test_case {
    uint64_t seed;
    unsigned dimensions;
    size_t global_size[3], local_size[3], global_offset[3];
    bool sees_groups; // if not, the local size is 1 for the reference
    bool gives_local_size;
    size_t given_local_size[3];
    bool requires_local_size;
    struct record record;
    unsigned variable_count, memory_count, function_count;
    struct variable variables[MOST_VARIABLES];
    struct memory memories[MOST_MEMORIES];
    struct function functions[MOST_FUNCTIONS];
};

static inline struct type scalar_type(enum scalar scalar)
{
    return (struct type){scalar, 1};
}

static inline bool same_type(struct type a, struct type b)
{
    return a.scalar == b.scalar && a.lanes == b.lanes;
}

static inline bool is_float(enum scalar scalar)
{
    return scalar == FLOAT || scalar == DOUBLE;
}

static inline bool is_signed(enum scalar scalar)
{
    return scalar <= ULONG && scalar % 2 == 0;
}

static inline bool is_comparison(enum operation operation)
{
    return operation >= LESS && operation <= UNEQUAL;
}

static inline unsigned scalar_bytes(enum scalar scalar)
{
    return scalar == FLOAT ? 4 : scalar == DOUBLE ? 8 : 1U << scalar / 2;
}

static inline unsigned type_bytes(const struct test_case *test, struct type type)
{
    return type.scalar == RECORD ? test->record.size : scalar_bytes(type.scalar) * type.lanes;
}

// The signed integer of the same width.
enum scalar signed_twin(enum scalar scalar);
// Cuts an integer to the scalar's width, and extends it again.
uint64_t narrow_to(enum scalar scalar, uint64_t bits);

// Nodes live until the next call of this.
void discard_syntax(void);
struct expression *new_expression(enum expression_kind kind, struct type type);
struct statement *new_statement(enum statement_kind kind);

// The same small number in every lane.
struct expression *literal(struct type type, int64_t number);
struct expression *use(struct variable *variable);
struct expression *ask(enum query query, unsigned dimension);
struct expression *convert(struct type type, struct expression *operand);
struct expression *unary(enum operation operation, struct expression *operand);
// Converts the right operand to the left one's type.
struct expression *binary(enum operation operation, struct expression *left, struct expression *right);
struct expression *with_number(enum operation operation, struct expression *left, int64_t right);
struct expression *choice(struct expression *condition, struct expression *chosen,
                          struct expression *otherwise);
struct expression *element(struct variable *pointer, struct expression *index);
struct expression *address(struct variable *pointer, struct expression *index);

struct statement *assign(struct variable *variable, struct expression *value);
struct statement *store(struct expression *place, struct expression *value);
struct statement *when(struct expression *condition, struct statement *body);
// Joins two lists, either of which may be empty.
struct statement *then(struct statement *first, struct statement *second);
