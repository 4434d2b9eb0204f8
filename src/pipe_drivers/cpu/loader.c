#include "pipe_drivers/cpu/loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_all(int descriptor, const struct als_bytes *content)
{
    for (size_t done = 0; done < content->size;) {
        ssize_t written = write(descriptor, content->data + done, content->size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? written : 0;
    }
    return true;
}

// dlopen hands back any loaded object that was opened by the same path, and descriptor numbers come round
// again. So the path also spells out the file's inode number, with `./` and `//` for its bits.
static bool make_path(int descriptor, struct als_bytes *path)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return false;
    // A debugger opens the same path, and to it "self" is another process.
    char owner[64] = "";
    bool named = readlink("/proc/thread-self", owner, sizeof owner - 1) > 0;
    als_bytes_printf(path, "/proc/%s/fd/", named ? owner : "self");
    for (ino_t bits = status.st_ino; bits; bits >>= 1)
        als_bytes_append(path, bits & 1 ? "./" : "//", 2);
    als_bytes_printf(path, "%d", descriptor);
    return !path->failed;
}

static void *open_object(const struct als_bytes *object, const char *name, struct als_bytes *log)
{
    char label[128];
    snprintf(label, sizeof label, "alsike:%.100s", name);
    int descriptor = memfd_create(label, MFD_CLOEXEC);
    struct als_bytes path = {0};
    void *handle = NULL;
    if (descriptor >= 0 && write_all(descriptor, object) && make_path(descriptor, &path)) {
        handle = dlopen(path.data, RTLD_NOW | RTLD_LOCAL);
        if (!handle)
            als_bytes_printf(log, "cannot load the code of kernel %s: %s", name, dlerror());
    } else {
        als_bytes_printf(log, "cannot store the code of kernel %s: %m", name);
    }
    als_bytes_free(&path);
    if (descriptor >= 0)
        close(descriptor);
    return handle;
}

bool load_code(struct loaded_code *code, const struct als_bytes *object, const char *name,
               struct als_bytes *log)
{
    code->handle = open_object(object, name, log);
    if (!code->handle)
        return false;
    code->entry = (als_cpu_entry *)dlsym(code->handle, ALS_CPU_ENTRY_NAME);
    const struct als_cpu_needs *needs = dlsym(code->handle, ALS_CPU_NEEDS_NAME);
    if (!code->entry || !needs || !needs->width || !needs->rows) {
        als_bytes_printf(log, "the code of kernel %s lacks its entry point or its description", name);
        unload_code(code);
        return false;
    }
    code->needs = *needs;
    return true;
}

void unload_code(struct loaded_code *code)
{
    dlclose(code->handle);
    code->handle = NULL;
}
