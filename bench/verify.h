// Compares what a device computed with the reference.
#pragma once

#include "plan.h"

// Whether every output's result is right. If not, `message` says where and by how much.
bool verify(const struct plan *plan, char *message, size_t message_size);
