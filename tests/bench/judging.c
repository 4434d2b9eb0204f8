// The benchmark must notice wrong results, and keep them out of its figures.
#include "harness/cmocka_includes.h"

#include "scores.h"
#include "verify.h"

#include <math.h>
#include <string.h>

enum {
    COUNT = 100
};

static char message[256];

static int create_plan(void **state)
{
    *state = plan_create();
    plan_reset(*state, "test", 1);
    return 0;
}

static int destroy_plan(void **state)
{
    plan_destroy(*state);
    return 0;
}

// What a faultless device would leave in the newest buffer.
static void *right_result(struct plan *plan)
{
    struct buffer *buffer = &plan->buffers[plan->buffer_count - 1];
    memset(buffer->result, POISON, buffer->size + GUARD_BYTES);
    return memcpy(buffer->result, buffer->expected, buffer->size);
}

static bool accepted(const struct plan *plan)
{
    return verify(plan, message, sizeof message);
}

static void integers_are_exact_in_every_output(void **state)
{
    expect_bytes(*state, COUNT);
    uint8_t *bytes = right_result(*state);
    expect_words(*state, COUNT)[COUNT - 1] = UINT32_MAX;
    uint32_t *words = right_result(*state);
    assert_true(accepted(*state));

    words[COUNT - 1]--;
    assert_false(accepted(*state));
    assert_string_equal(message, "1 of 100 results are wrong; number 99 is 4294967294, not 4294967295");
    words[COUNT - 1]++;
    bytes[0]++;
    assert_false(accepted(*state));
}

static void floats_are_right_only_within_their_tolerance(void **state)
{
    expect_floats(*state, COUNT, roundings(3))[7] = -1;
    float *result = right_result(*state);
    result[7] = -1 - 0x2p-23f;
    assert_true(accepted(*state));
    result[7] = -1 - 0x3p-23f;
    assert_false(accepted(*state));
    result[7] = NAN;
    assert_false(accepted(*state));
}

static void an_absolute_tolerance_holds_at_zero(void **state)
{
    expect_doubles(*state, COUNT, (struct tolerance){.absolute = 1e-12});
    double *result = right_result(*state);
    result[0] = -0.9e-12;
    assert_true(accepted(*state));
    result[0] = -1.1e-12;
    assert_false(accepted(*state));
}

static void a_write_past_the_end_is_wrong(void **state)
{
    expect_words(*state, COUNT);
    uint32_t *result = right_result(*state);
    result[COUNT] = 0;
    assert_false(accepted(*state));
}

static void a_reference_may_leave_only_a_few_results_open(void **state)
{
    float *expected = expect_floats(*state, COUNT, roundings(1));
    right_result(*state);
    expected[0] = NAN;
    assert_true(accepted(*state));
    expected[1] = expected[2] = NAN;
    assert_false(accepted(*state));
}

static void turns_give_their_median_or_best(void **state)
{
    (void)state;
    assert_true(summarize((double[]){9, 1, 2}, 3, false) == 2);
    assert_true(summarize((double[]){9, 1, 4, 2}, 4, false) == 3);
    assert_true(summarize((double[]){9, 1, 2}, 3, true) == 1);
}

static void wrong_results_stay_out_of_ratios_and_means(void **state)
{
    (void)state;
    struct row row = {"case",
                      {{OUTCOME_RIGHT, 2}, {OUTCOME_RIGHT, 16}, {OUTCOME_WRONG, 1}, {OUTCOME_RIGHT, 4}}};
    assert_true(speed_ratio(&row, 1, 3) == 2);

    struct geometric_mean mean = {0};
    for (size_t peer = 1; peer <= 3; peer++)
        mean_add(&mean, speed_ratio(&row, peer, peer));
    assert_int_equal(mean.count, 2);
    assert_true(fabs(mean_value(&mean) - 4) < 1e-12);

    row.scores[0].outcome = OUTCOME_WRONG;
    assert_true(isnan(speed_ratio(&row, 1, 3)));
}

#define PLAN_TEST(name) cmocka_unit_test_setup_teardown(name, create_plan, destroy_plan)

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAN_TEST(integers_are_exact_in_every_output),
        PLAN_TEST(floats_are_right_only_within_their_tolerance),
        PLAN_TEST(an_absolute_tolerance_holds_at_zero),
        PLAN_TEST(a_write_past_the_end_is_wrong),
        PLAN_TEST(a_reference_may_leave_only_a_few_results_open),
        cmocka_unit_test(turns_give_their_median_or_best),
        cmocka_unit_test(wrong_results_stay_out_of_ratios_and_means),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
