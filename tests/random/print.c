#include "print.h"

#include <inttypes.h>

// What a function needs, with the functions that it calls.
struct usage {
    bool variables[MOST_VARIABLES];
    bool functions[MOST_FUNCTIONS];
};

struct printer {
    FILE *file;
    const struct test_case *test;
    struct usage usages[MOST_FUNCTIONS];
};

static void note_expression(struct usage *usage, const struct expression *expression)
{
    if (!expression)
        return;
    if (expression->variable)
        usage->variables[expression->variable->number] = true;
    for (unsigned i = 0; i < expression->operand_count; i++)
        note_expression(usage, expression->operands[i]);
}

static void note_function(struct usage *usage, const struct test_case *test, const struct function *function);

static void note_list(struct usage *usage, const struct test_case *test, const struct statement *list)
{
    for (; list; list = list->next) {
        if (list->removed)
            continue;
        if (list->variable)
            usage->variables[list->variable->number] = true;
        if (list->function)
            note_function(usage, test, list->function);
        const struct expression *expressions[] = {list->element, list->value, list->arguments[0],
                                                  list->arguments[1]};
        const struct statement *lists[] = {list->start, list->step, list->body, list->otherwise};
        for (int i = 0; i < 4; i++) {
            note_expression(usage, expressions[i]);
            note_list(usage, test, lists[i]);
        }
    }
}

static void note_function(struct usage *usage, const struct test_case *test, const struct function *function)
{
    usage->functions[function->number] = true;
    note_list(usage, test, function->body);
    for (unsigned i = test->variable_count; i-- > 0;)
        if (usage->variables[i] && test->variables[i].owner == function)
            note_expression(usage, test->variables[i].initial);
}

void find_used_variables(const struct test_case *test, bool used[MOST_VARIABLES])
{
    struct usage usage = {0};
    note_function(&usage, test, &test->functions[0]);
    for (unsigned i = 0; i < MOST_VARIABLES; i++)
        used[i] = usage.variables[i];
}

static bool is_passed(const struct printer *printer, const struct function *function,
                      const struct variable *variable)
{
    return printer->usages[function->number].variables[variable->number] && variable->owner->number == 0 &&
           (function->number || variable->storage == PARAMETER);
}

static void print_declarator(FILE *file, const struct variable *variable)
{
    if (variable->memory) {
        print_pointer_type(file, variable);
    } else {
        print_type(file, variable->type);
        fputc(' ', file);
    }
    fprintf(file, "%s%s", variable->is_restrict ? "restrict " : "", variable->name);
}

static void print_assignment(FILE *file, const struct statement *statement)
{
    fputs(statement->variable->name, file);
    if (statement->lane)
        fprintf(file, ".%c", "xyzw"[statement->lane - 1]);
    fputs(" = ", file);
    print_expression(file, statement->value);
}

static void print_store(FILE *file, const struct statement *statement)
{
    const struct expression *place = statement->element;
    if (place->type.lanes == place->variable->type.lanes) {
        print_expression(file, place);
        fputs(" = ", file);
        print_tidied(file, statement->value, place->needs_care);
        return;
    }
    fprintf(file, "vstore%u(", place->type.lanes);
    print_tidied(file, statement->value, place->needs_care);
    fputs(", ", file);
    print_expression(file, place->operands[0]);
    fprintf(file, ", %s)", place->variable->name);
}

static void print_atomic(FILE *file, const struct statement *statement)
{
    static const char *const names[] = {[ADD] = "add", [SUBTRACT] = "sub", [AND] = "and",    [OR] = "or",
                                        [XOR] = "xor", [MINIMUM] = "min",  [MAXIMUM] = "max"};
    const struct expression *place = statement->element, *value = statement->value;
    enum operation operation = place->variable->memory->atomic;
    bool counts = operation <= SUBTRACT && value->kind == LITERAL && value->literal.lane[0] == 1;
    fprintf(file, "%s_%s(&", place->type.scalar >= LONG ? "atom" : "atomic",
            !counts            ? names[operation]
            : operation == ADD ? "inc"
                               : "dec");
    print_expression(file, place);
    if (!counts) {
        fputs(", ", file);
        print_expression(file, value);
    }
    fputc(')', file);
}

static void print_call(const struct printer *printer, const struct statement *call)
{
    FILE *file = printer->file;
    fprintf(file, "%s = helper%u(", call->variable->name, call->function->number);
    print_expression(file, call->arguments[0]);
    fputs(", ", file);
    print_expression(file, call->arguments[1]);
    for (unsigned i = 0; i < printer->test->variable_count; i++)
        if (is_passed(printer, call->function, &printer->test->variables[i]))
            fprintf(file, ", %s", printer->test->variables[i].name);
    fputc(')', file);
}

static void print_simple(const struct printer *printer, const struct statement *statement)
{
    FILE *file = printer->file;
    switch (statement->kind) {
    case ASSIGN:
        print_assignment(file, statement);
        break;
    case STORE:
        print_store(file, statement);
        break;
    case ATOMIC:
        print_atomic(file, statement);
        break;
    case TICKET:
        fprintf(file, "{ uint t = atomic_inc(%s); atomic_add(%s + 1, t * t); }",
                statement->element->variable->name, statement->element->variable->name);
        break;
    case CALL:
        print_call(printer, statement);
        break;
    case BARRIER:
        fprintf(file, "barrier(CLK_LOCAL_MEM_FENCE%s)",
                statement->fences_global ? " | CLK_GLOBAL_MEM_FENCE" : "");
        break;
    case CASE:
        fprintf(file, "case %u:", statement->number);
        break;
    case DEFAULT:
        fputs("default:", file);
        break;
    case LABEL:
        fprintf(file, "label%u:", statement->number);
        break;
    case GOTO:
        fprintf(file, "goto label%u", statement->label->number);
        break;
    case RETURN:
        fputs(statement->value ? "return " : "return", file);
        if (statement->value)
            print_expression(file, statement->value);
        break;
    default:
        fputs(statement->kind == BREAK ? "break" : "continue", file);
    }
}

static void print_list(const struct printer *printer, const struct statement *list, int indent);

static void print_braced(const struct printer *printer, const struct statement *list, int indent)
{
    fputs("{\n", printer->file);
    print_list(printer, list, indent + 4);
    fprintf(printer->file, "%*s}", indent, "");
}

static void print_clause(const struct printer *printer, const struct statement *clause, const char *after)
{
    if (!clause->removed)
        print_simple(printer, clause);
    fputs(after, printer->file);
}

static void print_compound(const struct printer *printer, const struct statement *statement, int indent)
{
    FILE *file = printer->file;
    if (statement->kind == DO) {
        print_clause(printer, statement->start, "; do ");
        print_braced(printer, statement->body, indent);
        fputs(" while (", file);
        print_clause(printer, statement->step, statement->step->removed ? "" : ", ");
        print_expression(file, statement->value);
        fputs(");", file);
        return;
    }
    if (statement->kind == FOR) {
        // Chosen by depth, which reducing a kernel does not change.
        fputs(indent % 8 ? "_Pragma(\"unroll\") for (" : "for (", file);
        print_clause(printer, statement->start, "; ");
        print_expression(file, statement->value);
        fputs("; ", file);
        print_clause(printer, statement->step, ") ");
    } else if (statement->kind != BLOCK) {
        fputs(statement->kind == IF ? "if (" : "switch (", file);
        print_expression(file, statement->value);
        fputs(") ", file);
    }
    print_braced(printer, statement->body, indent);
    const struct statement *otherwise = statement->otherwise;
    while (otherwise && otherwise->removed)
        otherwise = otherwise->next;
    if (otherwise) {
        fputs(" else ", file);
        print_braced(printer, otherwise, indent);
    }
}

static void print_list(const struct printer *printer, const struct statement *list, int indent)
{
    for (; list; list = list->next) {
        if (list->removed)
            continue;
        if (list->kind == BLOCK) {
            print_list(printer, list->body, indent);
            continue;
        }
        fprintf(printer->file, "%*s", indent, "");
        if (list->kind > BLOCK && list->kind <= SWITCH)
            print_compound(printer, list, indent);
        else
            print_clause(printer, list, ";");
        fputc('\n', printer->file);
    }
}

static void print_declaration(FILE *file, const struct variable *variable)
{
    fputs("    ", file);
    if (variable->storage == ARRAY) {
        fputs(variable->memory->space == LOCAL ? "local " : "", file);
        print_type(file, variable->type);
        fprintf(file, " %s[%u]%s;\n", variable->name, variable->memory->capacity,
                variable->starts_zeroed ? " = {0}" : "");
        return;
    }
    // As programs do to keep a GPU's compiler from recomputing an index.
    fputs(variable->steers && !variable->memory && variable->number % 5 == 0 ? "volatile " : "", file);
    print_declarator(file, variable);
    fputs(same_type(variable->type, variable->initial->type) ? " = " : " = (uchar *)", file);
    print_expression(file, variable->initial);
    fputs(";\n", file);
}

static void print_function(const struct printer *printer, const struct function *function)
{
    FILE *file = printer->file;
    const struct test_case *test = printer->test;
    const char *separator = "";
    if (function->number) {
        fputs(function->never_inline ? "\n__attribute__((noinline)) " : "\n", file);
        print_type(file, function->result);
        fprintf(file, " helper%u(", function->number);
        for (int i = 0; i < 2; i++, separator = ", ") {
            fputs(separator, file);
            print_declarator(file, function->parameters[i]);
        }
    } else {
        const size_t *size = test->given_local_size;
        if (test->requires_local_size)
            fprintf(file, "\n__attribute__((reqd_work_group_size(%zu, %zu, %zu)))", size[0], size[1],
                    size[2]);
        fputs("\nkernel void test(", file);
    }
    for (unsigned i = 0; i < test->variable_count; i++) {
        if (is_passed(printer, function, &test->variables[i])) {
            fputs(separator, file);
            print_declarator(file, &test->variables[i]);
            separator = ", ";
        }
    }
    fputs(")\n{\n", file);
    for (unsigned i = 0; i < test->variable_count; i++) {
        const struct variable *variable = &test->variables[i];
        if (variable->owner == function && variable->storage != PARAMETER &&
            printer->usages[function->number].variables[i])
            print_declaration(file, variable);
    }
    print_list(printer, function->body, 4);
    fputs("}\n", file);
}

static void print_sizes(FILE *file, const char *name, const size_t sizes[3], unsigned dimensions)
{
    fputs(name, file);
    for (unsigned i = 0; i < dimensions; i++)
        fprintf(file, i ? " x %zu" : " %zu", sizes[i]);
}

static void print_launch(const struct printer *printer)
{
    FILE *file = printer->file;
    const struct test_case *test = printer->test;
    print_sizes(file, "// Global size", test->global_size, test->dimensions);
    print_sizes(file, ", offset", test->global_offset, test->dimensions);
    if (test->gives_local_size)
        print_sizes(file, ", local size", test->given_local_size, test->dimensions);
    for (unsigned i = 0; i < test->variable_count; i++) {
        const struct variable *variable = &test->variables[i];
        if (!is_passed(printer, &test->functions[0], variable))
            continue;
        if (!variable->memory) {
            fprintf(file, "\n// %s = ", variable->name);
            print_literal(file, variable->type, variable->argument);
        } else if (i && variable->memory == variable[-1].memory) {
            fprintf(file, "\n// %s is %s from byte %" PRIu64, variable->name, variable[-1].name,
                    variable->argument.lane[0]);
        }
    }
    fputc('\n', file);
}

void print_source(FILE *file, const struct test_case *test)
{
    struct printer printer = {file, test};
    for (unsigned i = 0; i < test->function_count; i++)
        note_function(&printer.usages[i], test, &test->functions[i]);
    print_launch(&printer);
    fputs("#pragma OPENCL FP_CONTRACT OFF\n", file);
    for (unsigned i = 0; i < test->memory_count; i++)
        if (test->memories[i].has_atomics && test->memories[i].element.scalar >= LONG)
            fputs("#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
                  "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n",
                  file);
    for (unsigned i = 0; i < test->record.field_count; i++) {
        fputs(i ? " " : "struct record { ", file);
        print_type(file, scalar_type(test->record.fields[i]));
        fprintf(file, " f%u;%s", i + 1, i + 1 == test->record.field_count ? " };\n" : "");
    }
    for (unsigned i = test->function_count; i-- > 0;)
        if (printer.usages[0].functions[i])
            print_function(&printer, &test->functions[i]);
}
