// Makes a seed's test case.
#pragma once

#include "reference.h"

// The case has no undefined behaviour, and `reference` holds its results. The previous case's tree is freed.
void generate_case(uint64_t seed, struct test_case *test, struct reference *reference);
