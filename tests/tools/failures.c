#include "failures.h"

#include "harness/capture.h"
#include "harness/shorthands.h"

struct outcome launch_and_listen(struct harness *cl, cl_kernel kernel, cl_uint dimensions,
                                 const size_t *global, const size_t *local)
{
    cl_event event;
    struct capture capture = begin_capture(stderr);
    cl_int enqueued =
        clEnqueueNDRangeKernel(cl->queue, kernel, dimensions, NULL, global, local, 0, NULL, &event);
    cl_int finished = clFinish(cl->queue);
    struct outcome outcome = {.message = end_capture(cl, capture)};
    assert_cl_success(enqueued);
    outcome.status = status_of(event);
    assert_int_equal(finished == CL_SUCCESS, outcome.status == CL_COMPLETE);
    assert_cl_success(clReleaseEvent(event));
    return outcome;
}
