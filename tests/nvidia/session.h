// For tests that need a process each, since CUDA starts once and a fault is final.
#pragma once

#include "harness/harness.h"

// Runs the function in a child, which ends the test's process at the first failure.
#define test_in_process(function)                                                                            \
    {                                                                                                        \
        #function, run_in_process, NULL, NULL, &(struct test_body)                                           \
        {                                                                                                    \
            function                                                                                         \
        }                                                                                                    \
    }
struct test_body {
    void (*run)(void);
};
void run_in_process(void **state);

// A context and a profiling queue on the first GPU.
struct harness *open_session(void);
// All that the context's callback has been told.
const char *session_reports(void);

double wall_seconds(void);
double processor_seconds(void);
