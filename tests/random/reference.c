// A work-item has no stack of its own. To take a jump, or to go on after a barrier, it enters the tree again
// and skips statements until it meets the one that it seeks.
#include "evaluate.h"

#include <string.h>

#define MOST_STEPS 1500000

enum flow {
    ONWARD,
    BREAKING,
    CONTINUING,
    RETURNING,
    JUMPING,
    WAITING
};

static enum flow run_list(struct interpreter *interpreter, struct statement *list);

static bool holds(struct interpreter *interpreter, struct statement *statement)
{
    interpreter->statement = statement;
    return evaluate(interpreter, statement->value).lane[0] != 0;
}

static enum flow run_if(struct interpreter *interpreter, struct statement *statement)
{
    if (!interpreter->item->sought)
        return run_list(interpreter, holds(interpreter, statement) ? statement->body : statement->otherwise);
    enum flow flow = run_list(interpreter, statement->body);
    return flow == ONWARD && interpreter->item->sought ? run_list(interpreter, statement->otherwise) : flow;
}

static enum flow run_loop(struct interpreter *interpreter, struct statement *loop)
{
    if (!interpreter->item->sought) {
        run_list(interpreter, loop->start);
        if (loop->kind == FOR && !holds(interpreter, loop))
            return ONWARD;
    }
    do {
        if (interpreter->reference->steps > MOST_STEPS)
            raise_fault(interpreter, BROKEN_FLOW, NULL);
        enum flow flow = run_list(interpreter, loop->body);
        if (flow == BREAKING || (flow == ONWARD && interpreter->item->sought))
            return ONWARD;
        if (flow != ONWARD && flow != CONTINUING)
            return flow;
        run_list(interpreter, loop->step);
    } while (holds(interpreter, loop));
    return ONWARD;
}

static enum flow run_switch(struct interpreter *interpreter, struct statement *statement)
{
    struct work_item *item = interpreter->item;
    if (!item->sought) {
        uint64_t value = evaluate(interpreter, statement->value).lane[0];
        for (struct statement *label = statement->body; label; label = label->next)
            if (!label->removed && ((label->kind == CASE && label->number == value) ||
                                    (label->kind == DEFAULT && !item->sought)))
                item->sought = label;
        if (!item->sought)
            return ONWARD;
    }
    enum flow flow = run_list(interpreter, statement->body);
    return flow == BREAKING ? ONWARD : flow;
}

static void declare_variables(struct interpreter *interpreter, const struct function *function)
{
    struct work_item *item = interpreter->item;
    interpreter->statement = NULL;
    for (unsigned i = 0; i < interpreter->test->variable_count; i++) {
        const struct variable *variable = &interpreter->test->variables[i];
        if (variable->owner != function || (variable->storage == PARAMETER && function->number))
            continue;
        item->variables[i] =
            variable->initial ? evaluate(interpreter, variable->initial) : variable->argument;
        if (variable->storage == ARRAY && variable->memory->space == PRIVATE)
            model_declare(&interpreter->reference->memories[variable->memory->number], item->number,
                          variable->starts_zeroed);
    }
}

// Returns WAITING or RETURNING.
static enum flow run_function(struct interpreter *interpreter, const struct function *function)
{
    if (!interpreter->item->sought)
        declare_variables(interpreter, function);
    enum flow flow;
    do
        flow = run_list(interpreter, function->body);
    while (flow == JUMPING && interpreter->reference->steps <= MOST_STEPS);
    if (flow == ONWARD && !interpreter->item->sought && !function->number)
        return RETURNING;
    if (flow != WAITING && flow != RETURNING)
        raise_fault(interpreter, BROKEN_FLOW, NULL);
    return flow;
}

static enum flow run_call(struct interpreter *interpreter, struct statement *call)
{
    struct work_item *item = interpreter->item;
    const struct function *function = call->function;
    if (!item->sought) {
        for (unsigned i = 0; i < 2; i++)
            item->variables[function->parameters[i]->number] = evaluate(interpreter, call->arguments[i]);
        item->calls[function->number] = call;
    }
    if (item->calls[function->number] != call)
        return ONWARD;
    if (run_function(interpreter, function) == WAITING)
        return WAITING;
    item->calls[function->number] = NULL;
    item->variables[call->variable->number] = item->result;
    return ONWARD;
}

static enum flow run_simple(struct interpreter *interpreter, struct statement *statement)
{
    struct work_item *item = interpreter->item;
    switch (statement->kind) {
    case BARRIER:
        item->sought = statement;
        return WAITING;
    case GOTO:
        item->sought = statement->label;
        return JUMPING;
    case BREAK:
        return BREAKING;
    case CONTINUE:
        return CONTINUING;
    case RETURN:
        if (statement->value)
            item->result = evaluate(interpreter, statement->value);
        return RETURNING;
    case CASE:
    case DEFAULT:
    case LABEL:
        return ONWARD;
    default:
        perform(interpreter, statement);
        return ONWARD;
    }
}

static enum flow run_statement(struct interpreter *interpreter, struct statement *statement)
{
    interpreter->statement = statement;
    interpreter->reference->steps++;
    switch (statement->kind) {
    case BLOCK:
        return run_list(interpreter, statement->body);
    case IF:
        return run_if(interpreter, statement);
    case FOR:
    case DO:
        return run_loop(interpreter, statement);
    case SWITCH:
        return run_switch(interpreter, statement);
    case CALL:
        return run_call(interpreter, statement);
    default:
        if (!interpreter->item->sought)
            return run_simple(interpreter, statement);
        if (interpreter->item->sought == statement)
            interpreter->item->sought = NULL;
        return ONWARD;
    }
}

static enum flow run_list(struct interpreter *interpreter, struct statement *list)
{
    enum flow flow = ONWARD;
    for (; list && flow == ONWARD; list = list->next)
        if (!list->removed)
            flow = run_statement(interpreter, list);
    return flow;
}

static void split_number(size_t number, const size_t sizes[3], size_t coordinates[3])
{
    for (int i = 0; i < 3; i++) {
        coordinates[i] = number % sizes[i];
        number /= sizes[i];
    }
}

static void run_group(struct interpreter *interpreter)
{
    static struct work_item items[MOST_GROUP_ITEMS];
    const struct test_case *test = interpreter->test;
    size_t count = test->local_size[0] * test->local_size[1] * test->local_size[2];
    for (uint32_t i = 0; i < count; i++) {
        memset(&items[i], 0, offsetof(struct work_item, variables));
        items[i].number = i;
        split_number(i, test->local_size, items[i].local_id);
    }
    for (unsigned i = 0; i < test->memory_count; i++)
        if (test->memories[i].space == LOCAL)
            model_declare(&interpreter->reference->memories[i], 0, false);
    interpreter->group_phase = interpreter->global_phase = ++interpreter->local_phase;

    for (;;) {
        for (size_t i = 0; i < count; i++) {
            interpreter->item = &items[i];
            run_function(interpreter, &test->functions[0]);
            if (items[i].sought != items[0].sought ||
                memcmp((void *)items[i].calls, (void *)items[0].calls, sizeof items[0].calls) != 0)
                raise_fault(interpreter, BROKEN_FLOW, NULL);
        }
        if (!items[0].sought)
            return;
        interpreter->reference->barriers++;
        interpreter->local_phase++;
        if (items[0].sought->fences_global)
            interpreter->global_phase = interpreter->local_phase;
    }
}

static void run_groups(struct interpreter *interpreter)
{
    size_t groups[3];
    for (int i = 0; i < 3; i++)
        groups[i] = interpreter->test->global_size[i] / interpreter->test->local_size[i];
    for (size_t group = 0; group < groups[0] * groups[1] * groups[2]; group++) {
        split_number(group, groups, interpreter->group_id);
        run_group(interpreter);
    }
}

bool run_reference(struct test_case *test, struct reference *reference)
{
    *reference = (struct reference){0};
    for (unsigned i = 0; i < test->memory_count; i++)
        model_open(&reference->memories[i], test, &test->memories[i]);
    struct interpreter interpreter = {.test = test, .reference = reference};
    if (setjmp(interpreter.on_fault))
        return false;
    run_groups(&interpreter);
    return true;
}

void release_reference(struct reference *reference)
{
    for (unsigned i = 0; i < MOST_MEMORIES; i++)
        model_close(&reference->memories[i]);
}
