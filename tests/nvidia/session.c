#include "nvidia/session.h"

#include "util/clock.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_SECONDS 240

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char reports[16384];

void run_in_process(void **state)
{
    fflush(NULL);
    pid_t child = fork();
    assert_int_not_equal(child, -1);
    if (child == 0) {
        setenv("CMOCKA_TEST_ABORT", "1", true);
        alarm(PATIENCE_SECONDS);
        ((const struct test_body *)*state)->run();
        exit(EXIT_SUCCESS);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void CL_CALLBACK keep_report(const char *text, const void *data, size_t size, void *user_data)
{
    (void)data, (void)size, (void)user_data;
    pthread_mutex_lock(&lock);
    size_t length = strlen(reports);
    snprintf(reports + length, sizeof reports - length, "%s\n", text);
    pthread_mutex_unlock(&lock);
}

const char *session_reports(void)
{
    return reports;
}

struct harness *open_session(void)
{
    static struct harness sessions[4];
    static size_t count;
    assert_true(count < sizeof sessions / sizeof *sessions);
    struct harness *cl = &sessions[count++];
    cl_int status;
    cl->platform = harness_platform();
    assert_cl_success(clGetDeviceIDs(cl->platform, CL_DEVICE_TYPE_GPU, 1, &cl->device, NULL));
    cl->context = clCreateContext(NULL, 1, &cl->device, keep_report, NULL, &status);
    assert_cl_success(status);
    cl->queue = clCreateCommandQueue(cl->context, cl->device, CL_QUEUE_PROFILING_ENABLE, &status);
    assert_cl_success(status);
    return cl;
}

double wall_seconds(void)
{
    return (double)als_nanoseconds() / 1e9;
}

double processor_seconds(void)
{
    return (double)als_read_clock(CLOCK_PROCESS_CPUTIME_ID) / 1e9;
}
