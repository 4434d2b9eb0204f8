// The operations that built-ins are written on, and that each back end lowers for its device. OpenCL C.
#pragma once

#define PURE_PRIMITIVE __attribute__((const))

// `dimension` is a literal 0, 1 or 2.
PURE_PRIMITIVE ulong __als_global_id(uint dimension);
PURE_PRIMITIVE ulong __als_global_size(uint dimension);
PURE_PRIMITIVE ulong __als_global_offset(uint dimension);
PURE_PRIMITIVE ulong __als_group_id(uint dimension);
PURE_PRIMITIVE ulong __als_group_count(uint dimension);
PURE_PRIMITIVE uint __als_local_id(uint dimension);
PURE_PRIMITIVE uint __als_local_size(uint dimension);
PURE_PRIMITIVE uint __als_enqueued_local_size(uint dimension);
PURE_PRIMITIVE uint __als_work_dim(void);

// Waits for the work-group, and orders all memory accesses within it.
void __als_barrier(void);

// A sub-group is a run of __als_sub_group_size() consecutive linear local ids; the last may be short.
PURE_PRIMITIVE uint __als_sub_group_size(void);
PURE_PRIMITIVE uint __als_sub_group_lane(void);
// Bit N is set if lane N is here with a condition other than 0.
uint __als_sub_group_ballot(int condition);
// The value of the given lane; any value if that lane is not here or does not exist.
uint __als_sub_group_shuffle(uint value, uint lane);
void __als_sub_group_barrier(void);

// 8 bytes for each work-item of the group, shared by all collectives.
PURE_PRIMITIVE local ulong *__als_group_scratch(void);

PURE_PRIMITIVE global char *__als_printf_buffer(void);
PURE_PRIMITIVE global char *__als_program_variables(void);

// Where the address of a generic pointer lies.
PURE_PRIMITIVE int __als_is_local(ulong address);
PURE_PRIMITIVE int __als_is_private(ulong address);
