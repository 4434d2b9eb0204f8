// The harness's record of what to release when a test ends.
#pragma once

#include "harness/harness.h"

void harness_release_objects(struct harness *cl);
