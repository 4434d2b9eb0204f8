#include "generate.h"

#include "generator.h"

#include <string.h>

#define MOST_REPAIRS 40

static struct style choose_style(struct chance *chance)
{
    struct style style;
    style.narrow = percent(chance, 45);
    style.wide = percent(chance, 35);
    style.floats = percent(chance, 35);
    style.vectors = percent(chance, 25);
    style.records = percent(chance, 20);
    style.gotos = percent(chance, 30);
    style.switches = percent(chance, 40);
    style.barriers = percent(chance, 50);
    style.atomics = percent(chance, 30);
    style.returns = percent(chance, 50);
    return style;
}

static void write_helper(struct generator *generator, struct function *helper)
{
    struct chance *chance = generator->chance;
    generator->function = helper;
    generator->callable_from = helper->number + 1;
    generator->statements_left = (int)between(chance, 1, 5);
    helper->result = random_type(generator);
    helper->never_inline = percent(chance, 55);
    bool together = generator->style.barriers && percent(chance, 45);
    for (unsigned i = 0; i < 2; i++) {
        helper->parameters[i] =
            new_variable(generator, "b", i ? random_index_type(generator) : random_type(generator));
        helper->parameters[i]->storage = PARAMETER;
        helper->parameters[i]->assignable = true;
    }
    helper->parameters[1]->steers = true;
    helper->parameters[1]->uniform = percent(chance, 40);

    helper->body = declare_working_variables(generator);
    helper->body = then(helper->body, random_body(generator, together));
    helper->body = then(helper->body, leave_function(generator, true));
}

static void draft_case(struct chance *chance, struct test_case *test)
{
    struct function *kernel = &test->functions[0];
    struct generator generator = {
        .test = test, .chance = chance, .style = choose_style(chance), .function = kernel};
    test->function_count = 1 + ONE_OF(chance, 0, 0, 0, 0, 1, 1, 2);
    for (unsigned i = 0; i < test->function_count; i++)
        test->functions[i].number = i;
    generator.style.prefixes = generator.style.barriers && percent(chance, 35);
    choose_launch(&generator);
    declare_kernel_variables(&generator);

    // The helpers come between the kernel's arrays, which they may use, and its statements, which call them.
    kernel->body = declare_working_variables(&generator);
    for (unsigned i = test->function_count - 1; i > 0; i--)
        write_helper(&generator, &test->functions[i]);

    generator.function = kernel;
    generator.callable_from = 1;
    generator.statements_left = (int)between(chance, 4, 17) - (int)test->function_count;
    if (!generator.style.barriers && percent(chance, 25)) {
        struct expression *outside = binary(GREATER_EQUAL, use(generator.place), use(generator.count));
        kernel->body = then(kernel->body, when(outside, new_statement(RETURN)));
    }
    kernel->body = then(kernel->body, random_body(&generator, true));
    kernel->body = then(kernel->body, leave_function(&generator, true));
}

static struct expression *copy_of(const struct expression *expression)
{
    struct expression *copy = new_expression(expression->kind, expression->type);
    *copy = *expression;
    return copy;
}

// Brings an index into range in one of the ways that programmers do.
static void confine(struct chance *chance, struct expression *access, struct statement *writer)
{
    struct expression *index = access->operands[0];
    struct expression *limit = access->variable->limit;
    access->confined = true;
    if (access->type.lanes != access->variable->type.lanes)
        limit = with_number(MAXIMUM, with_number(DIVIDE, limit, access->type.lanes), 1);
    if (index->type.scalar < INT)
        index = convert(scalar_type(INT), index);
    struct expression *natural = convert(scalar_type(signed_twin(index->type.scalar) + 1), index);

    if ((writer && access->variable->memory->space != PRIVATE) ||
        (access->type.scalar != RECORD && percent(chance, 50))) {
        struct expression *inside = binary(LESS, natural, limit);
        if (natural != index && percent(chance, 60))
            inside = binary(BOTH, with_number(GREATER_EQUAL, index, 0), binary(LESS, index, limit));
        if (!writer) {
            *access = *choice(inside, copy_of(access), literal(access->type, 1));
            return;
        }
        struct statement *inner = new_statement(writer->kind), *next = writer->next;
        *inner = *writer;
        inner->next = NULL;
        *writer = *when(inside, inner);
        writer->next = next;
    } else if (percent(chance, 50)) {
        access->operands[0] = binary(REMAINDER, natural, limit);
    } else {
        index = natural == index ? index : with_number(MAXIMUM, index, 0);
        access->operands[0] = binary(MINIMUM, index, with_number(SUBTRACT, limit, 1));
    }
}

static bool repair(struct chance *chance, const struct reference *reference)
{
    struct expression *access = reference->faulty_access;
    struct statement *statement = reference->faulty_statement;
    if (!access)
        return false;
    bool writes = statement && statement->element == access;
    if (reference->fault == OUT_OF_BOUNDS && access->kind == ELEMENT && access->variable->limit &&
        !access->confined)
        confine(chance, access, writes ? statement : NULL);
    else if (!writes && access->kind == ELEMENT && access->type.scalar != RECORD)
        *access = *literal(access->type, 7);
    else if (statement)
        statement->removed = true;
    else
        return false;
    return true;
}

void generate_case(uint64_t seed, struct test_case *test, struct reference *reference)
{
    struct chance chance = {scramble(seed)};
    for (;;) {
        discard_syntax();
        memset(test, 0, sizeof *test);
        test->seed = seed;
        draft_case(&chance, test);
        for (int repairs = 0; repairs < MOST_REPAIRS; repairs++) {
            if (run_reference(test, reference))
                return;
            bool repaired = repair(&chance, reference);
            release_reference(reference);
            if (!repaired)
                break;
        }
    }
}
