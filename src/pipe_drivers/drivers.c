#include "alsike/pipe/screen.h"
#include "pipe_drivers/cpu/screen.h"

const struct als_pipe_driver *const als_pipe_drivers[] = {
    &cpu_driver,
    NULL,
};
