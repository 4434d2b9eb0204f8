// The way to the compiler and the cache, with each allocation failing in turn.
#include "robustness/failing_allocator.h"
#include "sandbox.h"

#include <stdio.h>

static void a_cold_build_reports_each_failure_and_leaks_nothing(void **state)
{
    (void)state;
    write_text("h", "text");
    assert_builds("warm up", "warm up");
    long turn = 0;
    for (bool has_failed = true; has_failed; turn++) {
        char source[64], expected[64];
        snprintf(source, sizeof source, "%ld\ninclude h", turn);
        snprintf(expected, sizeof expected, "%ld\ninclude h<text>", turn);
        restart();
        long live = live_allocations();
        fail_allocation_after(turn);
        struct build build = build_source(source);
        has_failed = stop_failing();
        assert_int_equal(build.status, build.program ? ALS_COMPILE_OK : ALS_COMPILE_NO_MEMORY);
        if (build.program)
            assert_string_equal(build.program->ir.data, expected);
        assert_true(build.program || has_failed);
        release_build(&build);
        assert_int_equal(live_allocations(), live);
        assert_builds(source, expected);
    }
    assert_true(turn > 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {sandboxed_test(a_cold_build_reports_each_failure_and_leaks_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
