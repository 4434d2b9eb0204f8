// The clock behind ALSIKE_TIMEOUT_MS stands still while the process does.
#include "pipe_drivers/cpu/alarm.h"

#include "harness/cmocka_includes.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static void suspend_for(useconds_t microseconds)
{
    pid_t child = fork();
    if (!child) {
        kill(getppid(), SIGSTOP);
        usleep(microseconds);
        kill(getppid(), SIGCONT);
        _exit(0);
    }
    assert_int_equal(waitpid(child, NULL, 0), child);
}

static void a_suspension_does_not_count(void **state)
{
    (void)state;
    static struct alarm alarm;
    assert_true(alarm_set(&alarm, 2000));
    suspend_for(2200000);
    usleep(100000);
    assert_false(alarm.has_rung);
    for (int i = 0; i < 3000 && !alarm.has_rung; i++)
        usleep(10000);
    assert_true(alarm.has_rung);
    alarm_clear(&alarm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_suspension_does_not_count)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
