// Runs a test case through OpenCL, and compares its buffers with the reference's.
#pragma once

#include "reference.h"

#include <stdio.h>

enum outcome {
    AGREED,
    DIFFERED,
    NOT_BUILT,
    NOT_RUN,
    CRASHED, // these two are judged from outside the process
    HUNG,
};

// Uses the platform's default device, and says in `report` what went wrong.
enum outcome run_on_device(const struct test_case *test, struct reference *reference, FILE *report);
