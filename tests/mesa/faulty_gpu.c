#undef _FILE_OFFSET_BITS // so that open64 is a name of its own
#include "faulty_gpu.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

// From the kernel's drm.h, amdgpu_drm.h and nouveau_drm.h.
enum {
    DRM_TYPE = 'd',
    AMDGPU_SUBMIT = 0x44,
    NOUVEAU_SUBMIT = 0x81,
};

static atomic_uint submissions;
static atomic_bool is_refusing;

unsigned count_submissions(void)
{
    return submissions;
}

void refuse_submissions(void)
{
    is_refusing = true;
}

static bool has_fault(const char *name)
{
    const char *fault = getenv("FAULTY_GPU");
    return fault && strcmp(fault, name) == 0;
}

FAULTY_GPU_API int ioctl(int file, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (_IOC_TYPE(request) == DRM_TYPE &&
        (_IOC_NR(request) == AMDGPU_SUBMIT || _IOC_NR(request) == NOUVEAU_SUBMIT)) {
        submissions++;
        if (is_refusing) {
            errno = ECANCELED;
            return -1;
        }
    }
    int (*next)(int, unsigned long, ...) = dlsym(RTLD_NEXT, "ioctl");
    return next(file, request, argument);
}

FAULTY_GPU_API int open64(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    bool is_node = strstr(path, "/dev/dri/") == path;
    if (is_node && has_fault("unreadable")) {
        errno = EACCES;
        return -1;
    }
    // The shim has set this by now, to make nouveau take every fence as signalled.
    if (is_node && has_fault("silent"))
        unsetenv("NOUVEAU_DISABLE_FENCES");
    int (*next)(const char *, int, ...) = dlsym(RTLD_NEXT, "open64");
    return next(path, flags, mode);
}
