// Applications that treat their process badly, and still build and run kernels.
#include "scene.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SCENE_TEST(name, scene, expected)                                                                    \
    static void name(void **state)                                                                           \
    {                                                                                                        \
        (void)state;                                                                                         \
        assert_scene_prints(scene, expected);                                                                \
    }

static void count_once(void)
{
    struct application application = open_application(COUNTING_SOURCE);
    printf("%d", run_kernel(&application));
    fflush(stdout);
    close_application(&application);
}

static void do_without_cache(void)
{
    setenv("ALSIKE_CACHE_MB", "0", true);
}

static void start_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, function, argument) == 0);
}

static void *work_for_ever(void *rounds)
{
    for (;;) {
        struct application application = open_application(COUNTING_SOURCE);
        for (int i = 0; i < 50; i++)
            CHECK(clEnqueueTask(application.queue, application.kernel, 0, NULL, NULL) == CL_SUCCESS);
        CHECK(clFlush(application.queue) == CL_SUCCESS && read_value(&application) == 50);
        close_application(&application);
        ++*(atomic_int *)rounds;
        usleep(200);
    }
    return NULL;
}

static void start_working(void)
{
    static atomic_int rounds;
    start_thread(work_for_ever, &rounds);
    start_thread(work_for_ever, &rounds);
    while (rounds < 2)
        usleep(1000);
}

static void fork_while_threads_work(void)
{
    start_working();
    for (int i = 0; i < 20; i++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(120);
            count_once();
            _Exit(EXIT_SUCCESS);
        }
        int status = -1;
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
}
SCENE_TEST(a_child_of_fork_makes_a_context_of_its_own, fork_while_threads_work, "11111111111111111111")

static struct application survivor;
static bool works_in_destructor;

static void count_again(void)
{
    printf("%d", run_kernel(&survivor));
}

__attribute__((destructor)) static void work_in_destructor(void)
{
    if (!works_in_destructor)
        return;
    count_again();
    close_application(&survivor);
    count_once();
}

static void work_after_main(void)
{
    do_without_cache();
    // The first is registered before the library is loaded, and so runs after anything of the library's
    // would.
    atexit(count_again);
    survivor = open_application(COUNTING_SOURCE);
    atexit(count_again);
    works_in_destructor = true;
}
SCENE_TEST(exit_handlers_and_destructors_may_do_anything, work_after_main, "1231")

static void exit_during_endless_kernel(void)
{
    struct application application =
        open_application("kernel void k(volatile global int *p) { while (atomic_xchg(p, 1) != 2) {} }");
    static atomic_int word;
    CHECK(clSetKernelArgSVMPointer(application.kernel, 0, &word) == CL_SUCCESS);
    for (int i = 0; i < 3; i++)
        CHECK(clEnqueueNDRangeKernel(application.queue, application.kernel, 1, NULL, (size_t[]){64},
                                     (size_t[]){1}, 0, NULL, NULL) == CL_SUCCESS);
    while (!word)
        usleep(1000);
    close_application(&application);
}
SCENE_TEST(exit_does_not_wait_for_a_kernel, exit_during_endless_kernel, "")

static void exit_during_builds(void)
{
    do_without_cache();
    start_working();
    usleep(5000);
}
SCENE_TEST(exit_does_not_wait_for_a_build, exit_during_builds, "")

// Counts the process's mappings whose line has both parts.
static int count_mappings(const char *part, const char *other_part)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps);
    int count = 0;
    for (char line[8192]; fgets(line, sizeof line, maps);)
        count += strstr(line, part) && strstr(line, other_part);
    fclose(maps);
    return count;
}

// Kernels run from memory files, so the cache and the temporary folder may be mounted noexec.
static void look_at_mappings(void)
{
    count_once();
    struct application application = open_application(COUNTING_SOURCE);
    int before = count_mappings(" r-xp ", "/") - count_mappings(" r-xp ", "/memfd:");
    CHECK(run_kernel(&application) == 1);
    CHECK(count_mappings(" r-xp ", "/") - count_mappings(" r-xp ", "/memfd:") == before);
    CHECK(count_mappings(" r-xp ", "/memfd:alsike") > 0);
    CHECK(count_mappings("LLVM", "") == 0);
}
SCENE_TEST(code_runs_from_no_file_and_brings_no_llvm, look_at_mappings, "1")

static const char *other_llvm;

static void work_beside_llvm(void)
{
    do_without_cache();
    CHECK(dlopen(other_llvm, RTLD_LAZY | RTLD_GLOBAL));
    setenv("LD_PRELOAD", other_llvm, true);
    count_once();
}

static void another_llvm_does_no_harm(void **state)
{
    (void)state;
    glob_t found = {0};
    glob("/usr/lib/*/libLLVM-[0-9][0-9].so.1", 0, NULL, &found);
    glob("/usr/lib*/libLLVM*.so*", GLOB_APPEND, NULL, &found);
    glob("/usr/lib/*/libLLVM*.so*", GLOB_APPEND, NULL, &found);
    if (!found.gl_pathc)
        skip();
    other_llvm = found.gl_pathv[0];
    assert_scene_prints(work_beside_llvm, "1");
    globfree(&found);
}

static void add_vendor(const char *folder, const char *name, const char *library)
{
    char path[256];
    snprintf(path, sizeof path, "%s/%s.icd", folder, name);
    FILE *file = fopen(path, "w");
    CHECK(file && fprintf(file, "%s\n", library) > 0 && fclose(file) == 0);
}

static void remove_vendors(const char *folder)
{
    char pattern[256];
    snprintf(pattern, sizeof pattern, "%s/*", folder);
    glob_t found;
    CHECK(glob(pattern, 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        unlink(found.gl_pathv[i]);
    globfree(&found);
    rmdir(folder);
}

// A second build of Alsike has all of the same names inside it. PoCL, where installed, brings its own LLVM.
static void work_beside_other_platforms(void)
{
    char folder[] = "/tmp/alsike-test-XXXXXX";
    CHECK(mkdtemp(folder));
    add_vendor(folder, "alsike", LIBRARY);
    add_vendor(folder, "remote", REMOTE_LIBRARY);
    add_vendor(folder, "pocl", "libpocl.so.2");
    setenv("OCL_ICD_VENDORS", folder, true);
    cl_platform_id platforms[3];
    cl_uint count = 0;
    CHECK(clGetPlatformIDs(3, platforms, &count) == CL_SUCCESS && count >= 2);
    remove_vendors(folder);

    struct application applications[3];
    for (cl_uint i = 0; i < count; i++)
        applications[i] = open_device(platforms[i], CL_DEVICE_TYPE_CPU);
    for (cl_uint i = 0; i < count; i++) {
        char name[256] = "";
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (strcmp(name, "Alsike") != 0)
            continue;
        build_kernel(&applications[i], COUNTING_SOURCE, "");
        for (cl_uint other = 0; other < count; other++)
            CHECK(other == i ||
                  clSetKernelArg(applications[i].kernel, 0, sizeof(cl_mem),
                                 (const void *)&applications[other].buffer) == CL_INVALID_MEM_OBJECT);
        printf("%d", run_kernel(&applications[i]));
    }
}
SCENE_TEST(other_platforms_do_no_harm, work_beside_other_platforms, "11")

static void work_without_environment(void)
{
    const char *libraries = getenv("LD_LIBRARY_PATH");
    clearenv();
    if (libraries)
        setenv("LD_LIBRARY_PATH", libraries, true);
    setenv("OCL_ICD_VENDORS", LIBRARY, true);
    CHECK(chdir("/") == 0);
    count_once();
}
SCENE_TEST(needs_neither_home_nor_path, work_without_environment, "1")

static void close_descriptors_and_ignore_children(void)
{
    do_without_cache();
    signal(SIGCHLD, SIG_IGN);
    struct application application = open_application(COUNTING_SOURCE);
    for (int round = 1; round <= 2; round++) {
        closefrom(STDERR_FILENO + 1);
        FILE *own = tmpfile();
        CHECK(own);
        for (int i = 0; i < 16; i++)
            CHECK(dup(fileno(own)) >= 0);
        CHECK(run_kernel(&application) == round);
        build_kernel(&application, COUNTING_SOURCE, "");
        struct stat status;
        for (int descriptor = fileno(own); descriptor <= fileno(own) + 16; descriptor++)
            CHECK(fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0);
        fclose(own);
    }
}
SCENE_TEST(descriptors_may_be_closed_and_children_ignored, close_descriptors_and_ignore_children, "")

static void *run_with_huge_array(void *unused)
{
    struct application application =
        open_application("kernel void k(global int *p) {\n"
                         "    int huge[4 << 20], step = *p + 1024;\n"
                         "    for (int i = 0; i < 4 << 20; i += step) huge[i] = i;\n"
                         "    *p = huge[4000 * step];\n"
                         "}");
    printf("%d", run_kernel(&application));
    return unused;
}

static void work_on_small_stack(void)
{
    do_without_cache();
    find_alsike();
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN > 64 << 10 ? PTHREAD_STACK_MIN : 64 << 10);
    // For the library's own threads too.
    CHECK(pthread_setattr_default_np(&attributes) == 0);
    CHECK(pthread_create(&thread, NULL, run_with_huge_array, NULL) == 0 && pthread_join(thread, NULL) == 0);
}
SCENE_TEST(a_huge_private_array_needs_no_stack_of_the_hosts, work_on_small_stack, "4096000")

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_of_fork_makes_a_context_of_its_own),
        cmocka_unit_test(exit_handlers_and_destructors_may_do_anything),
        cmocka_unit_test(exit_does_not_wait_for_a_kernel),
        cmocka_unit_test(exit_does_not_wait_for_a_build),
        cmocka_unit_test(code_runs_from_no_file_and_brings_no_llvm),
        cmocka_unit_test(another_llvm_does_no_harm),
        cmocka_unit_test(other_platforms_do_no_harm),
        cmocka_unit_test(needs_neither_home_nor_path),
        cmocka_unit_test(descriptors_may_be_closed_and_children_ignored),
        cmocka_unit_test(a_huge_private_array_needs_no_stack_of_the_hosts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
