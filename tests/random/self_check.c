// The random test is only as good as its generator's range, its reference's strictness and its comparison.
#include "device_run.h"
#include "generate.h"
#include "harness/harness.h"
#include "print.h"

#include <stdlib.h>
#include <string.h>

#define SURVEYED_SEEDS 200

static struct test_case test;

static char *source_of(uint64_t seed, struct reference *reference)
{
    char *source = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&source, &size);
    assert_true(file);
    generate_case(seed, &test, reference);
    print_source(file, &test);
    fclose(file);
    return source;
}

static void generates_every_construct(void **state)
{
    (void)state;
    static const char *const signs[] = {
        "goto ",    "switch (", "continue;", "break;", "return;", " do {",     "        barrier(",
        "noinline", "atomic_",  "vload",     "].f1",   "local ",  "constant ", "from byte 128",
        "(uchar)",  "double",   "int4",      " x ",    " % ",
    };
    enum {
        SIGN_COUNT = sizeof signs / sizeof signs[0]
    };
    unsigned counts[SIGN_COUNT] = {0}, with_barriers = 0;
    for (uint64_t seed = 0; seed < SURVEYED_SEEDS; seed++) {
        struct reference reference;
        char *source = source_of(seed, &reference);
        for (int i = 0; i < SIGN_COUNT; i++)
            counts[i] += strstr(source, signs[i]) != NULL;
        with_barriers += reference.barriers > 0;
        release_reference(&reference);
        free(source);
    }
    for (int i = 0; i < SIGN_COUNT; i++)
        if (counts[i] < 3)
            fail_msg("only %u kernels have \"%s\"", counts[i], signs[i]);
    assert_in_range(with_barriers, SURVEYED_SEEDS / 4, SURVEYED_SEEDS * 3 / 4);
}

// Two groups of four work-items, and eight integers in the given space.
static struct variable *start_case(enum space space)
{
    discard_syntax();
    test = (struct test_case){.dimensions = 1, .global_size = {8, 1, 1}, .local_size = {4, 1, 1}};
    test.variable_count = test.memory_count = test.function_count = 1;
    test.memories[0] = (struct memory){0, space, scalar_type(INT), 8};
    test.variables[0] = (struct variable){.type = scalar_type(INT),
                                          .storage = space == GLOBAL ? PARAMETER : ARRAY,
                                          .owner = &test.functions[0],
                                          .memory = &test.memories[0]};
    return &test.variables[0];
}

static enum fault fault_of(struct statement *body)
{
    struct reference reference;
    test.functions[0].body = body;
    run_reference(&test, &reference);
    release_reference(&reference);
    return reference.fault;
}

// Each work-item stores at its id, and then perhaps after a barrier loads from its id ^ `partner`.
static enum fault fault_of_exchange(enum space space, int partner, bool waits, bool fences_global)
{
    struct variable *array = start_case(space);
    struct expression *id = ask(GLOBAL_ID, 0);
    struct statement *barrier = new_statement(BARRIER);
    barrier->removed = !waits;
    barrier->fences_global = fences_global;
    struct statement *load = when(element(array, with_number(XOR, id, partner)), NULL);
    return fault_of(then(store(element(array, id), id), then(barrier, load)));
}

static void reference_finds_undefined_behaviour(void **state)
{
    (void)state;
    assert_int_equal(fault_of_exchange(GLOBAL, 0, false, false), NO_FAULT);
    assert_int_equal(fault_of_exchange(GLOBAL, 1, false, false), RACE);
    assert_int_equal(fault_of_exchange(GLOBAL, 1, true, false), RACE);
    assert_int_equal(fault_of_exchange(GLOBAL, 1, true, true), NO_FAULT);
    assert_int_equal(fault_of_exchange(GLOBAL, 4, true, true), RACE);
    assert_int_equal(fault_of_exchange(GLOBAL, 8, true, true), OUT_OF_BOUNDS);
    assert_int_equal(fault_of_exchange(LOCAL, 1, true, false), NO_FAULT);
    assert_int_equal(fault_of_exchange(LOCAL, 4, true, false), UNINITIALISED);
    assert_int_equal(fault_of_exchange(PRIVATE, 1, true, false), UNINITIALISED);
    start_case(GLOBAL);
    assert_int_equal(fault_of(when(ask(LOCAL_ID, 0), new_statement(BARRIER))), BROKEN_FLOW);
    assert_int_equal(fault_of(when(ask(GROUP_ID, 0), new_statement(BARRIER))), NO_FAULT);
}

static void comparison_notices_one_wrong_bit(void **state)
{
    (void)state;
    struct reference reference;
    generate_case(0, &test, &reference);
    FILE *report = tmpfile();
    assert_true(report);
    assert_int_equal(run_on_device(&test, &reference, report), AGREED);
    struct memory_model *results = &reference.memories[0];
    results->bytes[results->used - 1] ^= 0x80;
    assert_int_equal(run_on_device(&test, &reference, report), DIFFERED);
    fclose(report);
    release_reference(&reference);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generates_every_construct),
        cmocka_unit_test(reference_finds_undefined_behaviour),
        cmocka_unit_test(comparison_notices_one_wrong_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
