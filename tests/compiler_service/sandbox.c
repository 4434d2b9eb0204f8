#include "sandbox.h"

#include "compiler/client/connection.h"
#include "compiler/client/settings.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char root[64];

static const char *inside(const char *name)
{
    static char path[128];
    snprintf(path, sizeof path, "%s/%s", root, name);
    return path;
}

void restart(void)
{
    for (uint64_t server = 0; server < 1000; server++)
        abandon_server(server);
    service_settings();
    reload_service_settings(inside("library"));
}

void restart_with(const char *name, const char *value)
{
    assert_int_equal(value ? setenv(name, value, true) : unsetenv(name), 0);
    restart();
}

void write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

void replace_compiler(const char *executable)
{
    unlink(SANDBOX_COMPILER);
    assert_int_equal(symlink(executable, SANDBOX_COMPILER), 0);
}

int enter_sandbox(void **state)
{
    (void)state;
    snprintf(root, sizeof root, "/tmp/alsike-test-XXXXXX");
    if (!mkdtemp(root) || chdir(root) != 0 || mkdir("alsike", S_IRWXU) != 0)
        return -1;
    write_text("library", "a library");
    replace_compiler(MOCK_COMPILER);
    setenv("MOCK_JOBS", inside("jobs"), true);
    setenv("HOME", root, true);
    unsetenv("ALSIKE_CACHE_MB");
    unsetenv("ALSIKE_MAX_SOURCE_MB");
    unsetenv("ALSIKE_MAX_BUILD_MB");
    unsetenv("ALSIKE_MAX_BUILD_SECONDS");
    restart_with("XDG_CACHE_HOME", inside("cache"));
    return 0;
}

static int remove_item(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int leave_sandbox(void **state)
{
    (void)state;
    return chdir("/") || nftw(root, remove_item, 8, FTW_DEPTH | FTW_PHYS);
}

size_t job_count(void)
{
    struct stat status;
    return stat(inside("jobs"), &status) == 0 ? (size_t)status.st_size : 0;
}

struct als_compile_request request_for(const char *source)
{
    return (struct als_compile_request){
        .target = {"mock"},
        .kind = ALS_PROGRAM_EXECUTABLE,
        .input = source,
        .input_size = strlen(source),
        .options = "",
    };
}

struct build build_source(const char *source)
{
    struct als_compile_request request = request_for(source);
    struct build build = {0};
    build.status = als_compile(&request, &build.program, &build.log);
    return build;
}

void release_build(struct build *build)
{
    als_program_free(build->program);
    als_bytes_free(&build->log);
}

pid_t assert_builds(const char *source, const char *expected_ir)
{
    struct build build = build_source(source);
    assert_string_equal(als_bytes_text(&build.log), "");
    assert_int_equal(build.status, ALS_COMPILE_OK);
    assert_true(build.program);
    assert_string_equal(build.program->ir.data, expected_ir);
    pid_t server = (pid_t)strtol(build.program->options, NULL, 10);
    release_build(&build);
    return server;
}

void assert_fails(const char *source, enum als_compile_status status, const char *part_of_log)
{
    struct build build = build_source(source);
    assert_contains(als_bytes_text(&build.log), part_of_log);
    assert_int_equal(build.status, status);
    assert_null(build.program);
    release_build(&build);
}

// An orphan may stay a zombie for as long as init pleases.
static bool has_ended(pid_t process)
{
    char text[512];
    snprintf(text, sizeof text, "/proc/%d/stat", (int)process);
    FILE *file = fopen(text, "r");
    if (!file)
        return true;
    bool ended = !fgets(text, sizeof text, file) || strstr(text, ") Z ");
    fclose(file);
    return ended;
}

void assert_ends_soon(pid_t process)
{
    for (int waits = 0; !has_ended(process); waits++) {
        assert_true(waits < 6000);
        usleep(10000);
    }
}

pid_t start_child(bool (*function)(void))
{
    pid_t child = fork();
    if (child == 0)
        _Exit(function() ? EXIT_SUCCESS : EXIT_FAILURE);
    assert_true(child > 0);
    return child;
}

void assert_child_succeeds(pid_t child)
{
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}
