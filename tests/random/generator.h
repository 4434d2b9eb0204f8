// What the parts of the generator share.
//
// Only barriers are placed correctly by construction. Indices and accesses are drawn freely, with a lean
// towards the harmless; the reference then finds those that are undefined, and they are repaired.
#pragma once

#include "chance.h"
#include "syntax.h"

// Each case has only some of these, so that rare combinations get room.
struct style {
    bool narrow, wide, floats, vectors, records, gotos, switches, barriers, atomics, returns;
    bool transposed; // neighbours in dimension 1 are neighbours in memory
    bool prefixes;   // large groups, and regions in which few of their work-items have work
};

struct generator {
    struct test_case *test;
    struct chance *chance;
    struct style style;
    struct function *function; // being written
    unsigned callable_from;    // the first helper that it may call
    int statements_left;
    unsigned label_count;
    bool some_have_returned;

    // The kernel's variables that never change.
    struct variable *place;       // of the work-item in the launch, from 0
    struct variable *local_place; // in its group; NULL unless the kernel sees groups
    struct variable *group_items;
    struct variable *count; // an argument: about the number of work-items
    struct variable *width; // an argument: small, and not zero
    struct variable *equal; // a buffer whose elements are all the same
    struct variable *results, *tickets;

    unsigned counter_count; // of the enclosing loops
    struct variable *counters[8];
};

enum variety {
    VARYING,
    UNIFORM
};

struct variable *new_variable(struct generator *generator, const char *prefix, struct type type);
struct variable *new_scratch(struct generator *generator, const char *prefix, struct type type);
// A variable that the current function may use and that passes the test, or NULL.
struct variable *pick_variable(struct generator *generator, bool (*suits)(const struct variable *variable));

struct type random_type(struct generator *generator);
struct type random_index_type(struct generator *generator);
struct expression *random_literal(struct generator *generator, struct type type);
struct expression *random_value(struct generator *generator, struct type type, enum variety variety,
                                int depth);
struct expression *random_condition(struct generator *generator, enum variety variety, int depth);

// A uniform integer from 0 to a few dozen.
struct expression *small_uniform(struct generator *generator);
// An id or a variable that follows one.
struct expression *index_base(struct generator *generator);
struct expression *random_index(struct generator *generator);
// Gives distinct results for distinct values of `index`, most of the time.
struct expression *spread_index(struct generator *generator, struct expression *index);
// An element, a field of one or a run of them: never a whole record.
struct expression *access_at(struct generator *generator, struct variable *pointer, struct expression *index);
struct expression *random_load(struct generator *generator);

// Statements that do not steer.
struct statement *random_action(struct generator *generator, bool together);
// Mixes the value into one of the function's variables.
struct statement *absorb(struct generator *generator, struct expression *value);
struct statement *random_barrier(struct generator *generator);
// Stores, a barrier, and loads of what other work-items stored. NULL if there is no memory for it.
struct statement *random_exchange(struct generator *generator);
// Folds the function's variables into the result of the work-item or of the helper, and returns.
struct statement *leave_function(struct generator *generator, bool thoroughly);
struct statement *counted_loop(struct variable *counter, struct expression *start, struct expression *end,
                               struct expression *step, struct statement *body);

// `together` says that all the work-items of a group enter the function, or none.
struct statement *random_body(struct generator *generator, bool together);

void choose_launch(struct generator *generator);
void declare_kernel_variables(struct generator *generator);
// Returns the statements that fill the function's arrays.
struct statement *declare_working_variables(struct generator *generator);
