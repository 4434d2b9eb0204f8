// What the entry points for programs share.
#pragma once

#include "api/require.h"
#include "state_tracker/program.h"

typedef void CL_CALLBACK program_callback(cl_program program, void *user_data);

cl_int check_context_devices(cl_context context, cl_uint count, const cl_device_id *devices);
