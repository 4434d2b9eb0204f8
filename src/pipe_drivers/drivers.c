#include "alsike/pipe/screen.h"
#include "pipe_drivers/cpu/screen.h"
#include "pipe_drivers/mesa/drivers.h"

const struct als_pipe_driver *const als_pipe_drivers[] = {
    &radeonsi_driver,
    &nouveau_driver,
    &cpu_driver,
    &llvmpipe_driver,
    NULL,
};
