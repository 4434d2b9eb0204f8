// Commands that give the device nothing to do. Those that return a command return NULL if memory runs out.
#pragma once

#include "state_tracker/queue.h"

typedef void CL_CALLBACK native_function(void *arguments);

// Does nothing but take its turn, and have the memory that it uses put in place.
struct command *command_empty(size_t max_uses);
struct command *command_marker(bool waits_for_earlier, bool blocks_later);
struct command *command_migrate(const cl_mem *objects, cl_uint count, cl_mem_migration_flags flags);
// Each of `locations` points into `arguments`, at the handle of the matching buffer.
struct command *command_native_kernel(native_function *function, const void *arguments, size_t size,
                                      const cl_mem *buffers, const void *const *locations, cl_uint count);

// A mapping is a range of the host's copy.
cl_int queue_map(cl_command_queue queue, cl_mem memory, cl_map_flags flags, size_t offset, size_t size,
                 const struct submission *submission, void **address);
// Takes the mapping, and on failure gives it back to the memory object.
cl_int queue_unmap(cl_command_queue queue, cl_mem memory, struct mapping *mapping,
                   const struct submission *submission);
