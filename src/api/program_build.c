// Building, compiling and linking programs. The work is done, and the callback called, before the call
// returns.
#include "state_tracker/program_build.h"

#include "api/program_checks.h"

#include <stdlib.h>

static cl_int check_list_and_callback(cl_uint num_devices, const cl_device_id *device_list,
                                      program_callback *pfn_notify, const void *user_data)
{
    REQUIRE(!num_devices == !device_list, CL_INVALID_VALUE, "the device list and its length disagree");
    REQUIRE(pfn_notify || !user_data, CL_INVALID_VALUE, "user data without a callback");
    return CL_SUCCESS;
}

static cl_int check_program_devices(cl_program program, cl_uint count, const cl_device_id *devices)
{
    for (cl_uint index = 0; index < count; index++)
        REQUIRE(is_device(devices[index]) && program_device_index(program, devices[index]) >= 0,
                CL_INVALID_DEVICE, "device %u is not one of the program's", index);
    return CL_SUCCESS;
}

static void explain_failed_build(const char *function, cl_program program, cl_int result)
{
    pthread_mutex_lock(&program->lock);
    cl_uint index = 0;
    while (index + 1 < program->device_count && program->builds[index].status != CL_BUILD_ERROR)
        index++;
    const struct als_bytes *log = &program->builds[index].log;
    explain_refusal(function, result, "%.*s", (int)(log->size ? log->size - 1 : 0), als_bytes_text(log));
    pthread_mutex_unlock(&program->lock);
}

// Sets *has_run unless the job was refused.
static cl_int run_job(const char *function, cl_program program, const struct build_job *job, bool *has_run)
{
    const char *reason;
    cl_int result = program_run_job(program, job, &reason);
    *has_run = !reason;
    if (reason)
        explain_refusal(function, result, "%s", reason);
    else if (result != CL_SUCCESS)
        explain_failed_build(function, program, result);
    return result;
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, program_callback *pfn_notify, void *user_data)
{
    REQUIRE(is_program(program), CL_INVALID_PROGRAM, "not a program");
    TRY(check_list_and_callback(num_devices, device_list, pfn_notify, user_data));
    TRY(check_program_devices(program, num_devices, device_list));
    REQUIRE(program->origin != PROGRAM_FROM_LINK, CL_INVALID_OPERATION, "the program was made by linking");

    struct build_job job = {STEP_BUILD, options ? options : "", device_list, num_devices};
    bool has_run;
    cl_int result = run_job(__func__, program, &job, &has_run);
    if (has_run && pfn_notify)
        pfn_notify(program, user_data);
    return result;
}

static cl_int check_headers(cl_program program, cl_uint count, const cl_program *headers, const char **names)
{
    REQUIRE(!count == !headers && !count == !names, CL_INVALID_VALUE,
            "the lists of headers and their length disagree");
    for (cl_uint index = 0; index < count; index++) {
        REQUIRE(is_program(headers[index]) && headers[index]->origin == PROGRAM_FROM_SOURCE,
                CL_INVALID_PROGRAM, "header %u is not a program made from source", index);
        REQUIRE(headers[index]->context == program->context, CL_INVALID_CONTEXT,
                "header %u is of another context", index);
        REQUIRE(names[index], CL_INVALID_VALUE, "header %u has no name", index);
    }
    return CL_SUCCESS;
}

cl_int clCompileProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                        const char *options, cl_uint num_input_headers, const cl_program *input_headers,
                        const char **header_include_names, program_callback *pfn_notify, void *user_data)
{
    REQUIRE(is_program(program), CL_INVALID_PROGRAM, "not a program");
    TRY(check_list_and_callback(num_devices, device_list, pfn_notify, user_data));
    TRY(check_program_devices(program, num_devices, device_list));
    REQUIRE(program->origin != PROGRAM_FROM_LINK, CL_INVALID_OPERATION, "the program was made by linking");
    // The specification has the headers ignored for an intermediate language.
    cl_uint header_count = program->origin == PROGRAM_FROM_IL ? 0 : num_input_headers;
    if (program->origin != PROGRAM_FROM_IL)
        TRY(check_headers(program, header_count, input_headers, header_include_names));

    struct als_header *headers = calloc((size_t)header_count + 1, sizeof *headers);
    REQUIRE(headers, CL_OUT_OF_HOST_MEMORY, "out of memory");
    for (cl_uint index = 0; index < header_count; index++) {
        const struct als_bytes *text = &input_headers[index]->input;
        headers[index] = (struct als_header){header_include_names[index], als_bytes_text(text), text->size};
    }
    struct build_job job = {STEP_COMPILE, options ? options : "", device_list, num_devices, headers,
                            header_count};
    bool has_run;
    cl_int result = run_job(__func__, program, &job, &has_run);
    free(headers);
    if (has_run && pfn_notify)
        pfn_notify(program, user_data);
    return result;
}

cl_program clLinkProgram(cl_context context, cl_uint num_devices, const cl_device_id *device_list,
                         const char *options, cl_uint num_input_programs, const cl_program *input_programs,
                         program_callback *pfn_notify, void *user_data, cl_int *errcode_ret)
{
    REQUIRE_OR_NULL(is_context(context), CL_INVALID_CONTEXT, "not a context");
    TRY_OR_NULL(check_list_and_callback(num_devices, device_list, pfn_notify, user_data));
    TRY_OR_NULL(check_context_devices(context, num_devices, device_list));
    REQUIRE_OR_NULL(num_input_programs && input_programs, CL_INVALID_VALUE, "no input programs");
    for (cl_uint index = 0; index < num_input_programs; index++) {
        REQUIRE_OR_NULL(is_program(input_programs[index]), CL_INVALID_PROGRAM, "input %u is not a program",
                        index);
        REQUIRE_OR_NULL(input_programs[index]->context == context, CL_INVALID_CONTEXT,
                        "input %u is of another context", index);
    }

    cl_program program =
        program_create(context, PROGRAM_FROM_LINK, device_list ? device_list : context->devices,
                       device_list ? num_devices : context->device_count);
    REQUIRE_OR_NULL(program, CL_OUT_OF_HOST_MEMORY, "out of memory");
    struct build_job job = {
        .step = STEP_LINK,
        .options = options ? options : "",
        .inputs = input_programs,
        .input_count = num_input_programs,
    };
    bool has_run;
    cl_int result = run_job(__func__, program, &job, &has_run);
    // A link that began and failed still gives a program, since that holds the log.
    if (result != CL_SUCCESS && result != CL_LINK_PROGRAM_FAILURE) {
        handle_release(program);
        return with_code(NULL, result, errcode_ret);
    }
    if (pfn_notify)
        pfn_notify(program, user_data);
    return with_code(program, result, errcode_ret);
}

// The compiler is another process, so the application has none of its resources to be freed.
cl_int clUnloadCompiler(void)
{
    return CL_SUCCESS;
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
    REQUIRE(platform == &the_platform, CL_INVALID_PLATFORM, "not this platform");
    return CL_SUCCESS;
}
