// A library preloaded ahead of a drm-shim, which watches and spoils what passes to the pretended GPU.
//
// With FAULTY_GPU=unreadable the render node cannot be opened. With FAULTY_GPU=silent nouveau's fences are
// never signalled, as on a dead channel.
#pragma once

#define FAULTY_GPU_API __attribute__((visibility("default")))

// How many command buffers have gone to the kernel.
FAULTY_GPU_API unsigned count_submissions(void);
// From now on the kernel cancels them, as it does after a reset.
FAULTY_GPU_API void refuse_submissions(void);
