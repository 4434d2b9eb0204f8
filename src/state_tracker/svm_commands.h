// Commands on shared virtual memory. Those that return a command return NULL if memory runs out.
#pragma once

#include "state_tracker/queue.h"

typedef void CL_CALLBACK svm_free_function(cl_command_queue queue, cl_uint count, void *pointers[],
                                           void *user_data);

// Without a function, the pointers go to svm_free.
struct command *command_svm_free(void *const *pointers, cl_uint count, svm_free_function *function,
                                 void *user_data);
// A size of 0, or no sizes, stands for a whole allocation.
struct command *command_svm_migrate(cl_context context, const void *const *pointers, const size_t *sizes,
                                    cl_uint count, cl_mem_migration_flags flags);

cl_int queue_svm_map(cl_command_queue queue, cl_map_flags flags, void *address, size_t size,
                     const struct submission *submission);
cl_int queue_svm_unmap(cl_command_queue queue, void *address, const struct submission *submission);
