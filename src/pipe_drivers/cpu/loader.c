#include "pipe_drivers/cpu/loader.h"

#include "util/dump.h"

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
static bool make_path(struct loaded_code *code, struct als_bytes *path)
{
    struct stat status;
    if (fstat(code->descriptor, &status) != 0)
        return false;
    code->inode = status.st_ino;
    // A debugger opens the same path, and to it "self" is another process.
    char owner[64] = "";
    bool named = readlink("/proc/thread-self", owner, sizeof owner - 1) > 0;
    als_bytes_printf(path, "/proc/%s/fd/", named ? owner : "self");
    for (ino_t bits = status.st_ino; bits; bits >>= 1)
        als_bytes_append(path, bits & 1 ? "./" : "//", 2);
    als_bytes_printf(path, "%d", code->descriptor);
    return !path->failed;
}

// The application may have closed the descriptor, and opened something else under its number.
static void close_file(struct loaded_code *code)
{
    struct stat status;
    if (code->descriptor >= 0 && fstat(code->descriptor, &status) == 0 && status.st_ino == code->inode)
        close(code->descriptor);
    code->descriptor = -1;
}

// Takes the descriptor, which may be -1.
static bool open_object(struct loaded_code *code, int descriptor, const struct als_bytes *object,
                        const char *name, struct als_bytes *log)
{
    *code = (struct loaded_code){.descriptor = descriptor};
    struct als_bytes path = {0};
    if (descriptor >= 0 && write_all(descriptor, object) && make_path(code, &path)) {
        code->handle = dlopen(path.data, RTLD_NOW | RTLD_LOCAL);
        if (!code->handle)
            als_bytes_printf(log, "cannot load the code of kernel %s: %s", name, dlerror());
    } else {
        als_bytes_printf(log, "cannot store the code of kernel %s: %m", name);
    }
    als_bytes_free(&path);
    if (!code->handle && descriptor >= 0)
        close(descriptor);
    return code->handle != NULL;
}

// A profiler can read symbols and code only from a file with a name. The folder may forbid running them.
static bool open_dumped_object(struct loaded_code *code, const struct als_bytes *object, const char *name)
{
    struct als_bytes ignored = {0};
    bool opened =
        als_dump_enabled() && open_object(code, als_dump_create(name, "so"), object, name, &ignored);
    als_bytes_free(&ignored);
    return opened;
}

bool load_code(struct loaded_code *code, const struct als_bytes *object, const char *name,
               struct als_bytes *log)
{
    char label[128];
    snprintf(label, sizeof label, "alsike:%.100s", name);
    if (!open_dumped_object(code, object, name) &&
        !open_object(code, memfd_create(label, MFD_CLOEXEC), object, name, log))
        return false;
    code->entry = (als_cpu_entry *)dlsym(code->handle, ALS_CPU_ENTRY_NAME);
    const struct als_cpu_needs *needs = dlsym(code->handle, ALS_CPU_NEEDS_NAME);
    if (!code->entry || !needs || !needs->width || !needs->rows) {
        als_bytes_printf(log, "the code of kernel %s lacks its entry point or its description", name);
        unload_code(code);
        return false;
    }
    code->needs = *needs;
    // A debugger opens the file again whenever it wants more of it.
    if (!needs->is_for_debugger)
        close_file(code);
    return true;
}

void unload_code(struct loaded_code *code)
{
    dlclose(code->handle);
    code->handle = NULL;
    close_file(code);
}
