// NVIDIA's GPUs as devices, through libcuda.
#pragma once

#include "alsike/pipe/screen.h"

extern const struct als_pipe_driver nvidia_driver;
