// How a range of work-items is cut into work-groups.
#pragma once

#include "alsike/compiler/cpu_abi.h"

// A local size that the application could have given, for a launch that has none.
void choose_local_size(const struct als_kernel_info *kernel, uint32_t units, const size_t global_size[3],
                       size_t local_size[3]);

// The local size for a kernel that cannot see it: long runs of a few rows, and enough of them to keep `units`
// threads level. It need not divide the global size. With `lengthy`, the launch is worth more than one thread
// however few work-items it has.
void cut_range(const struct als_cpu_needs *needs, uint32_t units, bool lengthy, const size_t global_size[3],
               size_t local_size[3]);
