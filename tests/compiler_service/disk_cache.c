// The cache on disk: what it is keyed on, what it evicts, and how it bears damage and a hostile file system.
#include "compiler/client/cache_ledger.h"
#include "sandbox.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static void for_each_file(void (*action)(const char *path))
{
    glob_t found;
    assert_int_equal(glob(SANDBOX_CACHE "/*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        action(found.gl_pathv[i]);
    globfree(&found);
}

static void assert_private(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & (S_IRWXG | S_IRWXO), 0);
}

static void serves_a_warm_cache_without_the_compiler(void **state)
{
    (void)state;
    for (int round = 0; round < 3; round++) {
        struct build build = build_source("warn kept");
        assert_true(build.program);
        assert_string_equal(build.log.data, "warning: kept\n");
        struct als_program *linked;
        struct als_bytes code = {0};
        struct als_link_request link = {{"mock"}, "", 1, (const struct als_program *[]){build.program}};
        assert_int_equal(als_link(&link, &linked, &build.log), ALS_COMPILE_OK);
        struct als_generate_request generate = {{"mock"}, linked, 0, "v", 1};
        assert_int_equal(als_generate(&generate, &code, &build.log), ALS_COMPILE_OK);
        assert_string_equal(code.data, "first of warn kept+ as v");
        assert_int_equal(job_count(), 3);
        als_bytes_free(&code);
        als_program_free(linked);
        release_build(&build);
        if (round == 1)
            unlink(SANDBOX_COMPILER);
        restart();
    }
    assert_fails("new", ALS_COMPILE_UNAVAILABLE, "cannot start the compiler");
    assert_private(SANDBOX_CACHE);
    for_each_file(assert_private);
}

static void keys_on_every_part_of_a_compilation(void **state)
{
    (void)state;
    enum {
        COUNT = 12
    };
    struct als_compile_request requests[COUNT];
    for (int i = 0; i < COUNT; i++)
        requests[i] = request_for("a");
    requests[1].input = "b";
    requests[2].options = "-w";
    requests[3].target.family = "other";
    requests[4].target.features = 2;
    requests[5].target.fast_fma = true;
    requests[6].kind = ALS_PROGRAM_OBJECT;
    requests[7].language = ALS_LANGUAGE_SPIRV;
    requests[8].header_count = requests[9].header_count = 1;
    requests[8].headers = &(struct als_header){"h", "x", 1};
    requests[9].headers = &(struct als_header){"h", "y", 1};
    requests[10].constant_count = requests[11].constant_count = 1;
    requests[10].constants = &(struct als_specialization_constant){1, 4, 5};
    requests[11].constants = &(struct als_specialization_constant){1, 4, 6};
    for (int i = 0; i < 2 * COUNT; i++) {
        struct build build = {0};
        assert_int_equal(als_compile(&requests[i % COUNT], &build.program, &build.log), ALS_COMPILE_OK);
        assert_int_equal(job_count(), i < COUNT ? i + 1 : COUNT);
        release_build(&build);
    }
}

static void keys_code_on_program_kernel_and_variant(void **state)
{
    (void)state;
    struct build builds[] = {build_source("a"), build_source("b")};
    for (int i = 0; i < 16; i++) {
        struct als_generate_request request = {
            {"mock"}, builds[i & 1].program, i >> 1 & 1, i & 4 ? "v" : "w", 1};
        struct als_bytes code = {0}, expected = {0};
        assert_int_equal(als_generate(&request, &code, &builds[0].log), ALS_COMPILE_OK);
        als_bytes_printf(&expected, "%s of %s as %s", i & 2 ? "second" : "first", i & 1 ? "b" : "a",
                         i & 4 ? "v" : "w");
        assert_string_equal(code.data, expected.data);
        als_bytes_free(&code);
        als_bytes_free(&expected);
    }
    assert_int_equal(job_count(), 2 + 8);
    release_build(&builds[0]);
    release_build(&builds[1]);
}

static void assert_compiled_once(const char *source, const char *expected_ir)
{
    size_t before = job_count();
    assert_builds(source, expected_ir);
    assert_builds(source, expected_ir);
    assert_int_equal(job_count(), before + 1);
}

static void notices_files_that_change_appear_or_vanish(void **state)
{
    (void)state;
    assert_compiled_once("include h", "include h<missing>");
    write_text("h", "one");
    assert_compiled_once("include h", "include h<one>");
    write_text("h", "two");
    assert_compiled_once("include h", "include h<two>");
    write_text("h", "");
    assert_compiled_once("include h", "include h<>");
    assert_int_equal(unlink("h") || mkdir("h", S_IRWXU), 0);
    assert_compiled_once("include h", "include h<missing>");
}

static void keeps_neither_failures_nor_the_time_of_day(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        assert_builds("clock", "clock");
        assert_fails("fail", ALS_COMPILE_BAD_OPTIONS, "");
    }
    assert_int_equal(job_count(), 4);
}

static void tells_builds_of_the_compiler_apart(void **state)
{
    (void)state;
    assert_compiled_once("a", "a");
    replace_compiler(REBUILT_MOCK_COMPILER);
    restart();
    assert_compiled_once("a", "a");

    // Replaced under a running application, its results must not pass for the earlier build's.
    restart();
    replace_compiler(MOCK_COMPILER);
    assert_builds("b", "b");
    replace_compiler(REBUILT_MOCK_COMPILER);
    restart();
    assert_compiled_once("b", "b");
}

static void notices_an_upgrade_of_llvm(void **state)
{
    (void)state;
    // Any library that the mock compiler does not load anyway will do.
    Dl_info cmocka;
    assert_true(dladdr(dlsym(RTLD_NEXT, "print_message"), &cmocka));
    assert_int_equal(symlink(cmocka.dli_fname, "libLLVM.so"), 0);
    char path[PATH_MAX + 16], folder[PATH_MAX];
    snprintf(path, sizeof path, "%s/libLLVM.so", getcwd(folder, sizeof folder));
    restart_with("MOCK_LIBRARY", path);
    assert_compiled_once("a", "a");

    assert_int_equal(unlink("libLLVM.so"), 0);
    assert_builds("a", "a");
    assert_int_equal(job_count(), 1);

    write_text("libLLVM.so", "another build");
    restart_with("MOCK_LIBRARY", NULL);
    assert_compiled_once("a", "a");
}

static void change_middle(const char *path)
{
    int file = open(path, O_WRONLY);
    assert_true(file >= 0);
    assert_int_equal(pwrite(file, "?", 1, lseek(file, 0, SEEK_END) / 2), 1);
    close(file);
}

static void cut_short(const char *path)
{
    assert_int_equal(truncate(path, 11), 0);
}

static void turn_into_pipe(const char *path)
{
    assert_int_equal(unlink(path) || mkfifo(path, S_IRWXU), 0);
}

static void mends_damaged_entries(void **state)
{
    (void)state;
    assert_compiled_once("a", "a");
    for_each_file(change_middle);
    assert_compiled_once("a", "a");
    for_each_file(cut_short);
    assert_compiled_once("a", "a");
    for_each_file(turn_into_pipe);
    assert_compiled_once("a", "a");
}

static void assert_not_cached(void)
{
    size_t before = job_count();
    assert_builds("a", "a");
    assert_builds("a", "a");
    assert_int_equal(job_count(), before + 2);
}

static void does_without_a_cache(void **state)
{
    (void)state;
    restart_with("ALSIKE_CACHE_MB", "0");
    assert_not_cached();
    assert_int_not_equal(access("cache", F_OK), 0);

    restart_with("ALSIKE_CACHE_MB", NULL);
    write_text("cache", "a file in the way");
    assert_not_cached();
    assert_int_equal(unlink("cache"), 0);
    assert_compiled_once("a", "a");
    assert_int_equal(chmod(SANDBOX_CACHE, S_IRWXU | S_IRWXO), 0);
    assert_not_cached();

    restart_with("XDG_CACHE_HOME", "relative");
    assert_compiled_once("a", "a");
    assert_int_equal(access(".cache/alsike", F_OK), 0);
    restart_with("HOME", NULL);
    assert_not_cached();
}

static bool build_with_no_room(void)
{
    return setrlimit(RLIMIT_FSIZE, &(struct rlimit){8, 8}) == 0 && build_source("a").program;
}

static void respects_the_limit_on_file_size(void **state)
{
    (void)state;
    assert_child_succeeds(start_child(build_with_no_room));
    assert_compiled_once("a", "a");
}

static void make_read_only(const char *path)
{
    assert_int_equal(chmod(path, S_IRUSR), 0);
}

static bool build_without_writing(void)
{
    // Without these, even root obeys a file's mode.
    struct __user_cap_data_struct none[2] = {0};
    if (syscall(SYS_capset, &(struct __user_cap_header_struct){_LINUX_CAPABILITY_VERSION_3}, none) != 0 ||
        mkdir(SANDBOX_CACHE "/probe", S_IRWXU) == 0)
        return false;
    return build_source("old").program && job_count() == 1 && build_source("new").program &&
           build_source("new").program && job_count() == 3;
}

static void gives_hits_when_read_only(void **state)
{
    (void)state;
    assert_compiled_once("old", "old");
    for_each_file(make_read_only);
    assert_int_equal(chmod(SANDBOX_CACHE, S_IRUSR | S_IXUSR), 0);
    pid_t child = start_child(build_without_writing);
    assert_child_succeeds(child);
    assert_int_equal(chmod(SANDBOX_CACHE, S_IRWXU), 0);
}

static size_t free_bytes = SIZE_MAX;

// The linker sends the library's writes through here.
ssize_t real_write(int descriptor, const void *data, size_t size) __asm__("__real_write");
// NOLINTNEXTLINE(misc-use-internal-linkage): the linker must see it.
ssize_t write_to_small_disk(int descriptor, const void *data, size_t size) __asm__("__wrap_write");

ssize_t write_to_small_disk(int descriptor, const void *data, size_t size)
{
    if (!free_bytes) {
        errno = ENOSPC;
        return -1;
    }
    size = size < free_bytes ? size : free_bytes;
    free_bytes -= size;
    return real_write(descriptor, data, size);
}

static void assert_is_no_draft(const char *path)
{
    assert_lacks(path, DRAFT_MARK);
}

static void leaves_nothing_half_written_on_a_full_disk(void **state)
{
    (void)state;
    assert_compiled_once("old", "old");
    free_bytes = 50;
    assert_not_cached();
    assert_builds("old", "old");
    assert_int_equal(free_bytes, 0);
    free_bytes = SIZE_MAX;
    assert_int_equal(job_count(), 3);
    for_each_file(assert_is_no_draft);
    assert_compiled_once("a", "a");
}

static size_t total_size;

static void add_size(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    total_size += (size_t)status.st_size;
}

static void age_by_an_hour(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    status.st_mtim.tv_sec -= 3600;
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){status.st_mtim, status.st_mtim}, 0), 0);
}

static void evicts_what_was_used_longest_ago(void **state)
{
    (void)state;
    static char source[100000];
    memset(source, ' ', sizeof source - 1);
    restart_with("ALSIKE_CACHE_MB", "1");
    assert_builds("favourite", "favourite");
    write_text(SANDBOX_CACHE "/notes", "not an entry");
    for (int i = 0; i < 26; i++) {
        for_each_file(age_by_an_hour);
        assert_builds("favourite", "favourite");
        source[0] = (char)('a' + i);
        assert_compiled_once(source, source);
        total_size = 0;
        for_each_file(add_size);
        assert_true(total_size <= 1 << 20);
    }
    assert_int_equal(job_count(), 1 + 26);
    assert_int_equal(access(SANDBOX_CACHE "/notes", F_OK), 0);
    source[0] = 'a';
    assert_compiled_once(source, source);
}

static bool build_slowly(void)
{
    return build_source("pause").program;
}

static void compiles_once_among_many_processes(void **state)
{
    (void)state;
    pid_t children[8];
    for (int i = 0; i < 8; i++)
        children[i] = start_child(build_slowly);
    for (int i = 0; i < 8; i++)
        assert_child_succeeds(children[i]);
    assert_int_equal(job_count(), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandboxed_test(serves_a_warm_cache_without_the_compiler),
        sandboxed_test(keys_on_every_part_of_a_compilation),
        sandboxed_test(keys_code_on_program_kernel_and_variant),
        sandboxed_test(notices_files_that_change_appear_or_vanish),
        sandboxed_test(keeps_neither_failures_nor_the_time_of_day),
        sandboxed_test(tells_builds_of_the_compiler_apart),
        sandboxed_test(notices_an_upgrade_of_llvm),
        sandboxed_test(mends_damaged_entries),
        sandboxed_test(does_without_a_cache),
        sandboxed_test(respects_the_limit_on_file_size),
        sandboxed_test(gives_hits_when_read_only),
        sandboxed_test(leaves_nothing_half_written_on_a_full_disk),
        sandboxed_test(evicts_what_was_used_longest_ago),
        sandboxed_test(compiles_once_among_many_processes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
