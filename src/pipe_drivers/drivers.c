#include "pipe_drivers/mesa/drivers.h"
#include "alsike/pipe/screen.h"
#include "pipe_drivers/cpu/screen.h"
#include "pipe_drivers/nvidia/screen.h"

const struct als_pipe_driver *const als_pipe_drivers[] = {
    &nvidia_driver, &radeonsi_driver, &nouveau_driver, &cpu_driver, &llvmpipe_driver, NULL,
};
