// A scratch installation for each test, which is also its working directory: a file that stands for the
// library, the mock compiler beside it, and a cache.
#pragma once

#include "alsike/compiler/client.h"
#include "harness/text_assertions.h"

#include <sys/types.h>

#define SANDBOX_COMPILER "alsike/alsike-compiler"
#define SANDBOX_CACHE "cache/alsike"

int enter_sandbox(void **state);
int leave_sandbox(void **state);
#define sandboxed_test(test) cmocka_unit_test_setup_teardown(test, enter_sandbox, leave_sandbox)

// Sets or, given NULL, removes a variable, and then starts afresh as a new process would.
void restart_with(const char *name, const char *value);
void restart(void);

void write_text(const char *path, const char *text);
void replace_compiler(const char *executable);
// How many jobs the mock compiler has begun in this sandbox.
size_t job_count(void);

struct build {
    enum als_compile_status status;
    struct als_program *program;
    struct als_bytes log;
};

struct als_compile_request request_for(const char *source);
struct build build_source(const char *source);
void release_build(struct build *build);
// Returns the server's process.
pid_t assert_builds(const char *source, const char *expected_ir);
void assert_fails(const char *source, enum als_compile_status status, const char *part_of_log);
void assert_ends_soon(pid_t process);

// Runs the function in a child process; it returns whether all went well.
pid_t start_child(bool (*function)(void));
void assert_child_succeeds(pid_t child);
