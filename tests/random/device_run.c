#include "device_run.h"

#include "harness/harness.h"
#include "print.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// On each side of a buffer: wide enough for the last lane of a far-striding vector to land in it.
#define GUARD_BYTES ((size_t)4 << 20)
#define CANARY 0xc5

// Host memory, used in place, with one end against pages that fault and the other against a canary.
struct guarded_buffer {
    cl_mem buffer;
    const char *name;
    uint8_t *pages;
    size_t page_bytes;
    uint8_t *data;
    size_t size;
};

struct run {
    const struct test_case *test;
    struct reference *reference;
    FILE *report;
    cl_program program;
    cl_kernel kernel;
    struct guarded_buffer buffers[MOST_MEMORIES];
    cl_mem sub_buffers[MOST_MEMORIES];
};

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static bool succeeded(FILE *report, cl_int status, const char *action)
{
    if (status != CL_SUCCESS)
        fprintf(report, "%s: %s\n", action, harness_error_name(status));
    return status == CL_SUCCESS;
}

// Another platform serves if Alsike is not among them, which lets the reference itself be checked.
static bool open_device(FILE *report)
{
    if (queue)
        return true;
    cl_platform_id platform = harness_platform();
    cl_int status = platform ? CL_SUCCESS : clGetPlatformIDs(1, &platform, NULL);
    if (!status)
        status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL);
    if (!status)
        context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    if (!status)
        queue = clCreateCommandQueue(context, device, 0, &status);
    return succeeded(report, status, "opening the device");
}

static bool build(struct run *run)
{
    char *source = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&source, &size);
    if (!file)
        abort();
    print_source(file, run->test);
    fclose(file);
    cl_int status;
    run->program = clCreateProgramWithSource(context, 1, (const char **)&source, &size, &status);
    free(source);
    if (!status && (status = clBuildProgram(run->program, 1, &device, "-w", NULL, NULL))) {
        static char log[1 << 17];
        if (clGetProgramBuildInfo(run->program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL) ==
            CL_SUCCESS)
            fputs(log, run->report);
    }
    if (!status)
        run->kernel = clCreateKernel(run->program, "test", &status);
    return succeeded(run->report, status, "building");
}

// Just long enough for what the reference touched, in whole elements, and for any sub-buffer not to be empty.
static size_t size_for(const struct run *run, const struct memory *memory)
{
    size_t size = run->reference->memories[memory->number].used;
    for (unsigned i = 0; i < run->test->variable_count; i++) {
        const struct variable *pointer = &run->test->variables[i];
        if (pointer->memory == memory && size <= pointer->argument.lane[0])
            size = pointer->argument.lane[0] + 1;
    }
    size_t element_size = type_bytes(run->test, memory->element);
    return (size + element_size - 1) / element_size * element_size;
}

static cl_int create_buffer(struct run *run, const struct variable *pointer)
{
    const struct memory *memory = pointer->memory;
    struct guarded_buffer *guarded = &run->buffers[memory->number];
    size_t page = (size_t)getpagesize();
    guarded->name = pointer->name;
    guarded->size = size_for(run, memory);
    guarded->page_bytes = (guarded->size + page - 1) / page * page;
    uint8_t *mapping =
        mmap(NULL, guarded->page_bytes + 2 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED ||
        mprotect(mapping + GUARD_BYTES, guarded->page_bytes, PROT_READ | PROT_WRITE) != 0)
        abort();
    guarded->pages = mapping + GUARD_BYTES;
    guarded->data = guarded->pages + (memory->starts_at_guard ? 0 : guarded->page_bytes - guarded->size);
    memset(guarded->pages, CANARY, guarded->page_bytes);
    fill_initial_content(run->test, memory, guarded->data, 0, guarded->size);
    cl_int status;
    guarded->buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, guarded->size, guarded->data, &status);
    return status;
}

static cl_int set_argument(struct run *run, cl_uint index, const struct variable *parameter)
{
    const struct memory *memory = parameter->memory;
    struct type type = parameter->type;
    if (!memory) {
        uint8_t bytes[sizeof parameter->argument] = {0};
        size_t size = scalar_bytes(type.scalar);
        for (unsigned i = 0; i < type.lanes; i++)
            memcpy(bytes + i * size, &parameter->argument.lane[i], size);
        return clSetKernelArg(run->kernel, index, size * (type.lanes == 3 ? 4 : type.lanes), bytes);
    }
    if (memory->space == LOCAL)
        return clSetKernelArg(run->kernel, index, (size_t)memory->capacity * type_bytes(run->test, type),
                              NULL);

    struct guarded_buffer *guarded = &run->buffers[memory->number];
    cl_int status = guarded->pages ? CL_SUCCESS : create_buffer(run, parameter);
    cl_mem buffer = guarded->buffer;
    size_t origin = parameter->argument.lane[0];
    if (!status && origin) {
        cl_buffer_region region = {origin, guarded->size - origin};
        buffer = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
        run->sub_buffers[memory->number] = buffer;
    }
    return status ? status : clSetKernelArg(run->kernel, index, sizeof buffer, (void *)&buffer);
}

static bool set_arguments(struct run *run)
{
    const struct test_case *test = run->test;
    bool used[MOST_VARIABLES];
    find_used_variables(test, used);
    for (cl_uint i = 0, index = 0; i < test->variable_count; i++) {
        const struct variable *variable = &test->variables[i];
        if (used[i] && variable->storage == PARAMETER && variable->owner->number == 0 &&
            !succeeded(run->report, set_argument(run, index++, variable), variable->name))
            return false;
    }
    return true;
}

static bool launch(struct run *run)
{
    const struct test_case *test = run->test;
    cl_event event;
    cl_int status =
        clEnqueueNDRangeKernel(queue, run->kernel, test->dimensions, test->global_offset, test->global_size,
                               test->gives_local_size ? test->given_local_size : NULL, 0, NULL, &event);
    if (!status) {
        status = clWaitForEvents(1, &event);
        clReleaseEvent(event);
    }
    return succeeded(run->report, status, "running");
}

static bool contents_agree(struct run *run, const struct memory *memory, const uint8_t *actual)
{
    const struct guarded_buffer *guarded = &run->buffers[memory->number];
    struct memory_model *model = &run->reference->memories[memory->number];
    model_extend(model, guarded->size);
    bool records = memory->element.scalar == RECORD;
    size_t step = records ? 1 : scalar_bytes(memory->element.scalar), wrong = 0;
    size_t element_size = type_bytes(run->test, memory->element);
    for (size_t at = 0; at < guarded->size; at += step) {
        uint64_t got = 0, expected = 0;
        memcpy(&got, actual + at, step);
        memcpy(&expected, model->bytes + at, step);
        if (got != expected && !(records && is_padding(&run->test->record, at)) && wrong++ < 6)
            fprintf(run->report, "%s[%zu], at byte %zu, is 0x%" PRIx64 " instead of 0x%" PRIx64 "\n",
                    guarded->name, at / element_size, at % element_size, got, expected);
    }
    if (wrong)
        fprintf(run->report, "%s has %zu wrong values of %zu\n", guarded->name, wrong, guarded->size / step);
    return !wrong;
}

static bool buffer_agrees(struct run *run, const struct memory *memory)
{
    const struct guarded_buffer *guarded = &run->buffers[memory->number];
    for (const uint8_t *byte = guarded->pages; byte < guarded->pages + guarded->page_bytes; byte++) {
        if (byte == guarded->data) {
            byte += guarded->size - 1;
        } else if (*byte != CANARY) {
            fprintf(run->report, "byte %td of %s, which is outside it, was written\n", byte - guarded->data,
                    guarded->name);
            return false;
        }
    }
    uint8_t *actual = malloc(guarded->size);
    cl_int status =
        clEnqueueReadBuffer(queue, guarded->buffer, CL_TRUE, 0, guarded->size, actual, 0, NULL, NULL);
    bool agrees = succeeded(run->report, status, "reading") && contents_agree(run, memory, actual);
    free(actual);
    return agrees;
}

static void release(struct run *run)
{
    if (run->kernel)
        clReleaseKernel(run->kernel);
    if (run->program)
        clReleaseProgram(run->program);
    for (unsigned i = 0; i < MOST_MEMORIES; i++) {
        const struct guarded_buffer *guarded = &run->buffers[i];
        if (run->sub_buffers[i])
            clReleaseMemObject(run->sub_buffers[i]);
        if (guarded->buffer)
            clReleaseMemObject(guarded->buffer);
        if (guarded->pages)
            munmap(guarded->pages - GUARD_BYTES, guarded->page_bytes + 2 * GUARD_BYTES);
    }
}

static bool restore_buffers(struct run *run)
{
    for (unsigned i = 0; i < run->test->memory_count; i++) {
        const struct guarded_buffer *guarded = &run->buffers[i];
        if (!guarded->buffer)
            continue;
        uint8_t *content = malloc(guarded->size);
        memset(content, CANARY, guarded->size);
        fill_initial_content(run->test, &run->test->memories[i], content, 0, guarded->size);
        cl_int status =
            clEnqueueWriteBuffer(queue, guarded->buffer, CL_TRUE, 0, guarded->size, content, 0, NULL, NULL);
        free(content);
        if (!succeeded(run->report, status, "writing"))
            return false;
    }
    return true;
}

static enum outcome run_once(struct run *run)
{
    if (!restore_buffers(run) || !launch(run))
        return NOT_RUN;
    enum outcome outcome = AGREED;
    for (unsigned i = 0; i < run->test->memory_count; i++)
        if (run->buffers[i].buffer && !buffer_agrees(run, &run->test->memories[i]))
            outcome = DIFFERED;
    return outcome;
}

enum outcome run_on_device(const struct test_case *test, struct reference *reference, FILE *report)
{
    struct run run = {test, reference, report};
    enum outcome outcome = open_device(report) && build(&run) && set_arguments(&run) ? AGREED : NOT_BUILT;
    // Each launch then gets other code, and there are fewer kinds than this.
    const char *tuning = getenv("ALSIKE_CPU_TUNE");
    unsigned launches = tuning && strcmp(tuning, "2") == 0 ? 13 : 1;
    for (unsigned i = 0; outcome == AGREED && i < launches; i++)
        outcome = run_once(&run);
    release(&run);
    return outcome;
}
