// The pipe drivers that Mesa's Gallium drivers stand behind.
#pragma once

#include "alsike/pipe/screen.h"

extern const struct als_pipe_driver llvmpipe_driver;
extern const struct als_pipe_driver nouveau_driver;
extern const struct als_pipe_driver radeonsi_driver;
