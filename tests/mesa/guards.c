// This program is linked as the module is, so its own uses of stderr, assert, abort and threads stand for
// Mesa's.
#include "harness/cmocka_includes.h"
#include "pipe_drivers/mesa/module/guard.h"

#include <assert.h>
#include <llvm-c/Core.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *failed_owner;
static char failure[200];

static void note_failure(void *owner, const char *reason)
{
    failed_owner = owner;
    snprintf(failure, sizeof failure, "%s", reason);
}

static void complain(void *is_fatal)
{
    fprintf(stderr, "unknown operation");
    assert(!is_fatal);
}

static void messages_and_assertions_go_to_the_log(void **state)
{
    struct als_bytes log = {0};
    assert_true(run_guarded(NULL, complain, NULL, &log));
    assert_string_equal(log.data, "unknown operation");
    als_bytes_free(&log);
    assert_false(run_guarded(NULL, complain, state, &log));
    assert_non_null(strstr(log.data, "unknown operation\nMesa's assertion `!is_fatal' failed at guards.c:"));
    als_bytes_free(&log);
}

// A block without a terminator is more than the verifier will stand.
static void upset_llvm(void *unused)
{
    (void)unused;
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("broken", context);
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(context), NULL, 0, false);
    LLVMAppendBasicBlockInContext(context, LLVMAddFunction(module, "f", type), "");
    LLVMRunPasses(module, "verify", NULL, LLVMCreatePassBuilderOptions());
}

static void a_fatal_error_of_llvm_goes_to_the_log(void **state)
{
    (void)state;
    struct als_bytes log = {0};
    assert_false(run_guarded(NULL, upset_llvm, NULL, &log));
    assert_non_null(strstr(log.data, "Mesa's LLVM gave up: Broken module"));
    als_bytes_free(&log);
}

static void *give_up(void *unused)
{
    (void)unused;
    abort();
}

static void run_a_thread(void *unused)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, give_up, unused), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
}

static void a_thread_that_aborts_is_reported_to_its_owner(void **state)
{
    struct als_bytes log = {0};
    assert_true(run_guarded(state, run_a_thread, NULL, &log));
    assert_ptr_equal(failed_owner, state);
    assert_string_equal(failure, "Mesa gave up\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_and_assertions_go_to_the_log),
        cmocka_unit_test(a_fatal_error_of_llvm_goes_to_the_log),
        cmocka_unit_test(a_thread_that_aborts_is_reported_to_its_owner),
    };
    return prepare_guards(note_failure, false) ? cmocka_run_group_tests(tests, NULL, NULL) : EXIT_FAILURE;
}
