// The compiler's process: what reaches it, how it may fail, and what the application notices of it.
#include "sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void carries_every_part_of_a_request(void **state)
{
    (void)state;
    struct als_compile_request request = request_for("warn careful");
    request.kind = ALS_PROGRAM_OBJECT;
    request.options = "-D X=\"a b\"";
    request.header_count = 2;
    request.headers = (struct als_header[]){{"a.h", "one and more", 3}, {"b.h", "", 0}};
    request.constant_count = 1;
    request.constants = &(struct als_specialization_constant){7, 8, 0xfedcba9876543210};
    struct als_program *object, *linked;
    struct als_bytes log = {0}, code = {0};
    als_bytes_printf(&log, "earlier\n");
    assert_int_equal(als_compile(&request, &object, &log), ALS_COMPILE_OK);
    assert_string_equal(object->ir.data, "warn careful-D X=\"a b\"[a.h:one][b.h:]{7:8:fedcba9876543210}");
    assert_int_equal(object->kind, ALS_PROGRAM_OBJECT);
    assert_string_equal(log.data, "earlier\nwarning: careful\n");

    struct build a = build_source("a"), b = build_source("b");
    struct als_link_request link = {request.target, "-x", 2,
                                    (const struct als_program *[]){a.program, b.program}};
    assert_int_equal(als_link(&link, &linked, &log), ALS_COMPILE_OK);
    struct als_generate_request generate = {request.target, linked, 1, "wide", 4};
    assert_int_equal(als_generate(&generate, &code, &log), ALS_COMPILE_OK);
    assert_string_equal(code.data, "second of a+b+-x as wide");
    als_bytes_free(&code);

    generate.target.family = "abacus";
    assert_int_equal(als_generate(&generate, &code, &log), ALS_COMPILE_UNAVAILABLE);
    assert_contains(log.data, "no back end for 'abacus'");
    als_bytes_free(&log);
    als_program_free(object);
    als_program_free(linked);
    release_build(&a);
    release_build(&b);
}

static void reports_each_way_that_a_job_ends(void **state)
{
    (void)state;
    pid_t server = assert_builds("before", "before");
    assert_fails("warn no good\nfail", ALS_COMPILE_BAD_OPTIONS, "warning: no good");
    assert_fails("crash", ALS_COMPILE_FAILED, "error: the compiler crashed (Segmentation fault)");
    assert_fails("print last words\ncrash", ALS_COMPILE_FAILED, "last words");
    assert_fails("crash", ALS_COMPILE_FAILED, "alsike-compiler(");
#ifndef __SANITIZE_THREAD__ // under which an overflow leaves no trace
    assert_fails("overflow", ALS_COMPILE_FAILED, "alsike-compiler(");
#endif
    assert_fails("exit", ALS_COMPILE_FAILED, "exit status 3");
    assert_fails("kill-job", ALS_COMPILE_FAILED, "was killed");
    assert_int_equal(assert_builds("after", "after"), server);
}

static void keeps_both_ends_of_a_flood(void **state)
{
    (void)state;
    assert_builds("flood", "flood");
    struct build build = build_source("print first\nflood\nprint last\nexit");
    assert_int_equal(build.status, ALS_COMPILE_FAILED);
    assert_in_range(build.log.size, 1000, 100000);
    assert_contains(build.log.data, "exit status 3");
    assert_contains(build.log.data, "first");
    assert_contains(build.log.data, "last");
    release_build(&build);
}

static void replaces_a_dead_server(void **state)
{
    (void)state;
    pid_t first = assert_builds("one", "one");
    assert_fails("kill-server", ALS_COMPILE_FAILED, "was killed");
    pid_t second = assert_builds("two", "two");
    assert_int_not_equal(second, first);
    assert_int_equal(kill(second, SIGKILL), 0);
    assert_int_not_equal(assert_builds("three", "three"), second);
}

static void enforces_the_time_limit(void **state)
{
    (void)state;
    restart_with("ALSIKE_MAX_BUILD_SECONDS", "1");
    assert_fails("hang", ALS_COMPILE_FAILED, "time limit of 1 s (ALSIKE_MAX_BUILD_SECONDS)");
}

static void leaves_a_suspension_out_of_the_time(void **state)
{
    (void)state;
    restart_with("ALSIKE_MAX_BUILD_SECONDS", "3");
    assert_builds("suspend", "suspend");
}

static void enforces_the_memory_limit(void **state)
{
    (void)state;
    restart_with("ALSIKE_MAX_BUILD_MB", "24");
    assert_builds("pause", "pause");
    assert_fails("hoard", ALS_COMPILE_FAILED, "memory limit of 24 MiB (ALSIKE_MAX_BUILD_MB)");
}

static void enforces_the_source_limit(void **state)
{
    (void)state;
    static char source[(1 << 20) + 2];
    memset(source, 'x', 1 << 20);
    restart_with("ALSIKE_MAX_SOURCE_MB", "1");
    assert_builds(source, source);
    source[1 << 20] = 'x';
    assert_fails(source, ALS_COMPILE_FAILED, "limit of 1 MiB (ALSIKE_MAX_SOURCE_MB)");
    restart_with("ALSIKE_MAX_SOURCE_MB", "1 or so");
    assert_builds(source, source);
}

static void says_why_the_compiler_cannot_start(void **state)
{
    (void)state;
    unlink(SANDBOX_COMPILER);
    restart();
    assert_fails("a", ALS_COMPILE_UNAVAILABLE, SANDBOX_COMPILER ": No such file");
    write_text(SANDBOX_COMPILER, "#!/bin/sh\necho libLLVM is missing >&2\n");
    assert_fails("a", ALS_COMPILE_UNAVAILABLE, "Permission denied");
    assert_int_equal(chmod(SANDBOX_COMPILER, S_IRWXU), 0);
    assert_fails("a", ALS_COMPILE_UNAVAILABLE, "libLLVM is missing");
    write_text(SANDBOX_COMPILER, "#!/bin/sh\nprintf '\\0alsike-compiler 0.0.0'\n");
    assert_fails("a", ALS_COMPILE_UNAVAILABLE, "not of this library's release");
    replace_compiler(MOCK_COMPILER);
    assert_builds("a", "a");
}

static void follows_the_working_directory(void **state)
{
    (void)state;
    write_text("h", "outer");
    assert_builds("include h", "include h<outer>");
    assert_int_equal(mkdir("inner", S_IRWXU) || chdir("inner"), 0);
    write_text("h", "inner");
    assert_builds("include h", "include h<inner>");
    assert_int_equal(unlink("h") || rmdir("../inner"), 0);
    assert_builds("include h", "include h<missing>");
}

static void *build_on_thread(void *source)
{
    struct build build = build_source(source);
    bool right = build.program && strcmp(build.program->ir.data, source) == 0;
    release_build(&build);
    return right ? source : NULL;
}

static void runs_jobs_side_by_side(void **state)
{
    (void)state;
    restart_with("ALSIKE_MAX_BUILD_SECONDS", "60");
    char sources[32][16];
    pthread_t threads[32];
    for (int i = 0; i < 32; i++) {
        snprintf(sources[i], sizeof sources[i], i < 2 ? "meet .\n%d" : "%d", i);
        assert_int_equal(pthread_create(&threads[i], NULL, build_on_thread, sources[i]), 0);
    }
    int right = 0;
    for (int i = 0; i < 32; i++) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        right += result != NULL;
    }
    assert_int_equal(right, 32);
}

static volatile sig_atomic_t child_signals;

static void count_child_signal(int signal)
{
    (void)signal;
    child_signals++;
}

static void goes_unnoticed(void **state)
{
    (void)state;
    int pipe_ends[2];
    assert_int_equal(pipe(pipe_ends), 0);
    sigset_t blocked, before, after;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    signal(SIGUSR2, SIG_IGN);
    signal(SIGCHLD, count_child_signal);

    struct build build = build_source("a");
    pthread_sigmask(SIG_SETMASK, &before, &after);
    signal(SIGCHLD, SIG_DFL);
    assert_true(build.program);
    assert_contains(build.program->options, "descriptors=4 blocked=0 ignored=0");
    release_build(&build);
    assert_true(sigismember(&after, SIGUSR1) && !sigismember(&after, SIGINT));
    assert_int_equal(child_signals, 0);
    assert_true(waitpid(-1, NULL, WNOHANG | __WALL) == -1 && errno == ECHILD);

    // Had the server kept the pipe, this would never see its end.
    close(pipe_ends[1]);
    char byte;
    fcntl(pipe_ends[0], F_SETFL, O_NONBLOCK);
    assert_int_equal(read(pipe_ends[0], &byte, 1), 0);
    close(pipe_ends[0]);
}

static bool build_and_name_server(void)
{
    struct build build = build_source("from a child");
    FILE *file = build.program ? fopen("server", "w") : NULL;
    return file && fputs(build.program->options, file) >= 0 && fclose(file) == 0;
}

static pid_t named_server(void)
{
    char text[128] = "";
    FILE *file = fopen("server", "r");
    assert_true(file);
    assert_non_null(fgets(text, sizeof text, file));
    fclose(file);
    return (pid_t)strtol(text, NULL, 10);
}

static void gives_a_forked_child_a_server_that_ends_with_it(void **state)
{
    (void)state;
    pid_t own = assert_builds("one", "one");
    assert_child_succeeds(start_child(build_and_name_server));
    assert_int_not_equal(named_server(), own);
    assert_ends_soon(named_server());
    assert_int_equal(assert_builds("two", "two"), own);
}

static bool build_without_end(void)
{
    return build_and_name_server() && build_source("hang").program;
}

static void drops_the_job_of_a_dead_application(void **state)
{
    (void)state;
    pid_t child = start_child(build_without_end);
    for (int waits = 0; job_count() < 2 && waits < 6000; waits++)
        usleep(10000);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    assert_ends_soon(named_server());
}

static bool build_carelessly(void)
{
    signal(SIGCHLD, SIG_IGN);
    closefrom(0);
    if (!build_source("one").program || fcntl(STDOUT_FILENO, F_GETFD) >= 0 ||
        fcntl(STDIN_FILENO, F_GETFD) >= 0)
        return false;
    // The application's own files take the numbers that the library had.
    closefrom(0);
    int last = -1;
    for (int i = 0; i < 12; i++)
        last = open("own", O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
    bool built = build_source("two").program;
    struct stat status;
    for (int i = 0; i <= last; i++)
        built &= fstat(i, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0;
    return built;
}

static void bears_a_host_that_closes_descriptors_and_ignores_children(void **state)
{
    (void)state;
    assert_child_succeeds(start_child(build_carelessly));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandboxed_test(carries_every_part_of_a_request),
        sandboxed_test(reports_each_way_that_a_job_ends),
        sandboxed_test(keeps_both_ends_of_a_flood),
        sandboxed_test(replaces_a_dead_server),
        sandboxed_test(enforces_the_time_limit),
        sandboxed_test(leaves_a_suspension_out_of_the_time),
        sandboxed_test(enforces_the_memory_limit),
        sandboxed_test(enforces_the_source_limit),
        sandboxed_test(says_why_the_compiler_cannot_start),
        sandboxed_test(follows_the_working_directory),
        sandboxed_test(runs_jobs_side_by_side),
        sandboxed_test(goes_unnoticed),
        sandboxed_test(gives_a_forked_child_a_server_that_ends_with_it),
        sandboxed_test(drops_the_job_of_a_dead_application),
        sandboxed_test(bears_a_host_that_closes_descriptors_and_ignores_children),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
