#include "failures.h"

#include <sys/mman.h>
#include <unistd.h>

static int file, outer;

void begin_capture(void)
{
    file = memfd_create("stderr", 0);
    outer = dup(STDERR_FILENO);
    assert_true(file >= 0 && outer >= 0 && dup2(file, STDERR_FILENO) >= 0);
}

const char *end_capture(void)
{
    static char text[1 << 14];
    dup2(outer, STDERR_FILENO);
    ssize_t size = pread(file, text, sizeof text - 1, 0);
    close(outer);
    close(file);
    assert_true(size >= 0);
    text[size < 0 ? 0 : size] = '\0';
    return text;
}

struct outcome launch_and_listen(struct harness *cl, cl_kernel kernel, cl_uint dimensions,
                                 const size_t *global, const size_t *local)
{
    cl_event event;
    begin_capture();
    cl_int enqueued =
        clEnqueueNDRangeKernel(cl->queue, kernel, dimensions, NULL, global, local, 0, NULL, &event);
    cl_int finished = clFinish(cl->queue);
    struct outcome outcome = {.message = end_capture()};
    assert_cl_success(enqueued);
    assert_cl_success(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof outcome.status,
                                     &outcome.status, NULL));
    assert_int_equal(finished == CL_SUCCESS, outcome.status == CL_COMPLETE);
    assert_cl_success(clReleaseEvent(event));
    return outcome;
}
