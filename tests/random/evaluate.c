#include "evaluate.h"

#include "arithmetic.h"

#include <math.h>
#include <string.h>

// Far outside any memory, yet safe to multiply by the size of an element.
#define FARTHEST_INDEX ((int64_t)1 << 24)

void raise_fault(struct interpreter *interpreter, enum fault fault, struct expression *access)
{
    interpreter->reference->fault = fault;
    interpreter->reference->faulty_statement = interpreter->statement;
    interpreter->reference->faulty_access = access;
    longjmp(interpreter->on_fault, 1);
}

static uint64_t answer(const struct interpreter *interpreter, enum query query, unsigned dimension)
{
    const struct test_case *test = interpreter->test;
    size_t local_id = interpreter->item->local_id[dimension], group_id = interpreter->group_id[dimension];
    switch (query) {
    case GLOBAL_ID:
        return test->global_offset[dimension] + group_id * test->local_size[dimension] + local_id;
    case LOCAL_ID:
        return local_id;
    case GROUP_ID:
        return group_id;
    case GLOBAL_SIZE:
        return test->global_size[dimension];
    case LOCAL_SIZE:
        return test->local_size[dimension];
    case GROUP_COUNT:
        return test->global_size[dimension] / test->local_size[dimension];
    default:
        return test->global_offset[dimension];
    }
}

// The byte offset of an element, or of an address.
static uint64_t locate(struct interpreter *interpreter, struct expression *access)
{
    const struct variable *pointer = access->variable;
    int64_t index = (int64_t)evaluate(interpreter, access->operands[0]).lane[0];
    if (index > FARTHEST_INDEX || index < (is_signed(access->operands[0]->type.scalar) ? -FARTHEST_INDEX : 0))
        raise_fault(interpreter, OUT_OF_BOUNDS, access);
    // vloadn counts in vectors, and takes a size_t.
    bool by_vectors = access->type.lanes != pointer->type.lanes;
    int64_t stride = type_bytes(interpreter->test, by_vectors ? access->type : pointer->type);
    int64_t offset = (int64_t)interpreter->item->variables[pointer->number].lane[0] + index * stride;
    if (offset < (int64_t)pointer->argument.lane[0] || (by_vectors && index < 0))
        raise_fault(interpreter, OUT_OF_BOUNDS, access);
    return (uint64_t)offset;
}

static uint8_t *reach(struct interpreter *interpreter, struct expression *place, enum access access,
                      uint64_t offset, enum scalar scalar)
{
    const struct memory *memory = place->variable->memory;
    struct moment now = {interpreter->item->number,
                         memory->space == LOCAL ? interpreter->local_phase : interpreter->global_phase,
                         interpreter->group_phase};
    uint8_t *bytes = NULL;
    enum fault fault = model_access(&interpreter->reference->memories[memory->number], access, &now, offset,
                                    scalar_bytes(scalar), &bytes);
    if (fault)
        raise_fault(interpreter, fault, place);
    return bytes;
}

static uint64_t read_scalar(enum scalar scalar, const uint8_t *bytes)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, scalar_bytes(scalar));
    return narrow_to(scalar, bits);
}

// Which NaN an operation gives is not specified, so none may show its bits.
static uint64_t without_nan(struct expression *expression, enum scalar scalar, uint64_t bits)
{
    if (!is_float(scalar) || !isnan(float_value(scalar, bits)))
        return bits;
    expression->needs_care = true;
    return 0;
}

static void transfer(struct interpreter *interpreter, struct expression *place, enum access access,
                     struct value *value)
{
    const struct record *record = &interpreter->test->record;
    bool whole_record = place->type.scalar == RECORD;
    uint64_t start = locate(interpreter, place) + (place->field ? record->offsets[place->field - 1] : 0);
    for (unsigned i = 0; i < (whole_record ? record->field_count : place->type.lanes); i++) {
        enum scalar scalar = whole_record ? record->fields[i] : place->type.scalar;
        uint64_t offset = start + (whole_record ? record->offsets[i] : i * scalar_bytes(scalar));
        uint8_t *bytes = reach(interpreter, place, access, offset, scalar);
        if (access == READING) {
            value->lane[i] = read_scalar(scalar, bytes);
        } else {
            uint64_t bits = whole_record ? value->lane[i] : without_nan(place, scalar, value->lane[i]);
            memcpy(bytes, &bits, scalar_bytes(scalar));
        }
    }
}

// A pointer may stray past a buffer, whose size no compiler knows, but not past an array.
static uint64_t evaluate_address(struct interpreter *interpreter, struct expression *expression)
{
    const struct memory *memory = expression->variable->memory;
    uint64_t offset = locate(interpreter, expression);
    if (memory->space >= LOCAL && offset > memory->capacity * type_bytes(interpreter->test, memory->element))
        raise_fault(interpreter, OUT_OF_BOUNDS, expression);
    return offset;
}

static struct value evaluate_operation(struct interpreter *interpreter, struct expression *expression)
{
    enum operation operation = expression->operation;
    struct value operands[3] = {evaluate(interpreter, expression->operands[0])}, result = {0};
    if (operation == BOTH || operation == EITHER) {
        bool decided = (operands[0].lane[0] != 0) == (operation == EITHER);
        result.lane[0] =
            (decided ? operands[0] : evaluate(interpreter, expression->operands[1])).lane[0] != 0;
        return result;
    }
    for (unsigned i = 1; i < expression->operand_count; i++)
        operands[i] = evaluate(interpreter, expression->operands[i]);
    struct type type = expression->operands[0]->type;
    for (unsigned i = 0; i < type.lanes; i++) {
        uint64_t lanes[3] = {operands[0].lane[i], operands[1].lane[i], operands[2].lane[i]};
        result.lane[i] = compute(operation, type, lanes, &expression->needs_care);
        if (is_comparison(operation) && type.lanes > 1)
            result.lane[i] = -result.lane[i];
    }
    return result;
}

static struct value evaluate_choice(struct interpreter *interpreter, struct expression *expression)
{
    struct value condition = evaluate(interpreter, expression->operands[0]);
    if (expression->operands[0]->type.lanes == 1)
        return evaluate(interpreter, expression->operands[condition.lane[0] ? 1 : 2]);
    struct value chosen = evaluate(interpreter, expression->operands[1]);
    struct value result = evaluate(interpreter, expression->operands[2]);
    for (unsigned i = 0; i < expression->type.lanes; i++)
        if ((int64_t)condition.lane[i] < 0)
            result.lane[i] = chosen.lane[i];
    return result;
}

static struct value evaluate_by_lanes(struct interpreter *interpreter, struct expression *expression)
{
    enum scalar from = expression->operands[0]->type.scalar;
    struct value operand = evaluate(interpreter, expression->operands[0]), result = {0};
    for (unsigned i = 0; i < expression->type.lanes; i++) {
        if (expression->kind == CONVERSION)
            result.lane[i] = convert_scalar(expression->type.scalar, from, operand.lane[i]);
        else if (expression->kind == BITS)
            result.lane[i] = without_nan(expression, from, operand.lane[i]);
        else if (expression->kind == SWIZZLE)
            result.lane[i] = operand.lane[expression->literal.lane[i]];
        else
            result.lane[i] = (i ? evaluate(interpreter, expression->operands[i]) : operand).lane[0];
    }
    return result;
}

struct value evaluate(struct interpreter *interpreter, struct expression *expression)
{
    interpreter->reference->steps++;
    switch (expression->kind) {
    case LITERAL:
        return expression->literal;
    case VARIABLE:
        return interpreter->item->variables[expression->variable->number];
    case QUERY:
        return (struct value){{answer(interpreter, expression->query, expression->dimension)}};
    case OPERATION:
        return evaluate_operation(interpreter, expression);
    case CHOICE:
        return evaluate_choice(interpreter, expression);
    case ADDRESS:
        return (struct value){{evaluate_address(interpreter, expression)}};
    case ELEMENT: {
        struct value value = {0};
        transfer(interpreter, expression, READING, &value);
        return value;
    }
    default:
        return evaluate_by_lanes(interpreter, expression);
    }
}

static uint64_t update(struct interpreter *interpreter, struct expression *place, uint64_t offset,
                       uint64_t operand)
{
    enum scalar scalar = place->type.scalar;
    uint8_t *bytes = reach(interpreter, place, UPDATING, offset, scalar);
    uint64_t operands[3] = {read_scalar(scalar, bytes), operand};
    bool wraps = false;
    uint64_t bits = compute(place->variable->memory->atomic, place->type, operands, &wraps);
    memcpy(bytes, &bits, scalar_bytes(scalar));
    return operands[0];
}

void perform(struct interpreter *interpreter, struct statement *statement)
{
    struct expression *place = statement->element;
    if (statement->kind == TICKET) {
        // Whoever gets which ticket, the sum of their squares is the same.
        uint64_t ticket = update(interpreter, place, 0, 1);
        update(interpreter, place, sizeof(uint32_t), (uint32_t)(ticket * ticket));
        return;
    }
    struct value value = evaluate(interpreter, statement->value);
    if (statement->kind == STORE)
        transfer(interpreter, place, WRITING, &value);
    else if (statement->kind == ATOMIC)
        update(interpreter, place, locate(interpreter, place), value.lane[0]);
    else if (statement->lane)
        interpreter->item->variables[statement->variable->number].lane[statement->lane - 1] = value.lane[0];
    else
        interpreter->item->variables[statement->variable->number] = value;
}
