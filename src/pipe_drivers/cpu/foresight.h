// Code made before a kernel's first launch, on a guess of what that launch will be like.
#pragma once

#include "alsike/pipe/screen.h"
#include "pipe_drivers/cpu/kernel.h"

enum {
    MAX_FORESEEN_KERNELS = 8, // in a program, and waiting for their launch in a process
    MAX_FORESEEN_IR_BYTES = 64 << 10,
    MAX_WRONG_GUESSES = 2, // beyond the right ones
};

void cpu_kernel_foresee(struct als_pipe_screen *screen, struct als_pipe_compute_state *state);

// Under the kernel's lock. The code made in advance, if it is as good for these facts as any that the
// compiler would make unasked, or else NULL. Only the first call for a kernel can get it.
struct build *take_foreseen_build(struct cpu_kernel *kernel, const struct als_cpu_variant *facts);
