// Loads the module, which brings Mesa's LLVM into the process, only once it has a device to drive.
#include "pipe_drivers/mesa/drivers.h"

#include "alsike/compiler/client.h"
#include "pipe_drivers/mesa/screen.h"
#include "util/debug.h"

#include <CL/cl.h>
#include <dirent.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define QUOTED(word) #word
#define NAME_OF(macro) QUOTED(macro)

enum {
    MAX_NODES = 64
};

static bool file_has_line(const char *path, const char *wanted)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool found = false;
    for (char line[128]; !found && fgets(line, sizeof line, file);)
        found = strcmp(line, wanted) == 0;
    fclose(file);
    return found;
}

// Asks sysfs, so that no node is opened and no GPU woken.
static bool has_render_node(const char *driver_line)
{
    DIR *folder = opendir("/dev/dri");
    if (!folder)
        return false;
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(folder));) {
        char path[PATH_MAX];
        struct stat node;
        snprintf(path, sizeof path, "/dev/dri/%s", entry->d_name);
        if (strncmp(entry->d_name, "renderD", strlen("renderD")) != 0 || stat(path, &node) != 0)
            continue;
        snprintf(path, sizeof path, "/sys/dev/char/%u:%u/device/uevent", major(node.st_rdev),
                 minor(node.st_rdev));
        found = file_has_line(path, driver_line);
    }
    closedir(folder);
    return found;
}

static const struct mesa_module *module;

static void load_module(void)
{
    char path[PATH_MAX];
    void *handle = NULL;
    if (!als_path_beside_compiler(MESA_MODULE_FILE, path))
        als_debug(ALS_DEBUG_DEVICES, "the library cannot tell where it is, so it cannot find Mesa's module");
    else if (!(handle = dlopen(path, RTLD_NOW | RTLD_LOCAL)))
        als_debug(ALS_DEBUG_DEVICES, "cannot load Mesa's module: %s", dlerror());
    if (!handle)
        return;
    const struct mesa_module *found = dlsym(handle, NAME_OF(MESA_MODULE_SYMBOL));
    if (!found)
        als_debug(ALS_DEBUG_DEVICES, "%s belongs to another release", path);
    else if (found->prepare(engine_hear_of_failure, als_debug_enabled(ALS_DEBUG_KERNELS)))
        module = found;
}

static bool has_module(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_module);
    return module != NULL;
}

// Slurm and AMD's own runtime use this list to give a process its share of the GPUs.
static bool is_assigned(size_t index)
{
    const char *list = secure_getenv("GPU_DEVICE_ORDINAL");
    if (!list || !*list)
        return true;
    for (char *end;; list = end + 1) {
        if (strtoul(list, &end, 10) == index && end != list)
            return true;
        if (*end != ',')
            return false;
    }
}

struct search {
    enum mesa_driver driver;
    size_t count;
    struct mesa_node nodes[MAX_NODES];
};

static void find_nodes(void *argument)
{
    struct search *search = argument;
    search->count = module->find_nodes(search->driver, search->nodes, MAX_NODES);
}

static size_t probe_gpus(enum mesa_driver driver, const char *driver_line, struct als_pipe_screen **screens,
                         size_t capacity)
{
    if (!has_render_node(driver_line) || !has_module())
        return 0;
    struct search search = {.driver = driver};
    struct als_bytes log = {0};
    module->guard(NULL, find_nodes, &search, &log);
    if (log.size)
        als_debug(ALS_DEBUG_DEVICES, "%.*s", (int)log.size - 1, log.data);
    als_bytes_free(&log);

    size_t count = 0;
    for (size_t i = 0; i < search.count; i++) {
        if (!is_assigned(i))
            als_debug(ALS_DEBUG_DEVICES, "GPU_DEVICE_ORDINAL leaves out %s", search.nodes[i].path);
        else if (count < capacity && (screens[count] = mesa_screen_create(module, &search.nodes[i])))
            count++;
        close(search.nodes[i].file);
    }
    return count;
}

static size_t probe_radeonsi(struct als_pipe_screen **screens, size_t capacity)
{
    return probe_gpus(MESA_RADEONSI, "DRIVER=amdgpu\n", screens, capacity);
}

static size_t probe_nouveau(struct als_pipe_screen **screens, size_t capacity)
{
    return probe_gpus(MESA_NOUVEAU, "DRIVER=nouveau\n", screens, capacity);
}

static size_t probe_llvmpipe(struct als_pipe_screen **screens, size_t capacity)
{
    if (!capacity || !has_module())
        return 0;
    screens[0] = mesa_screen_create(module, &(struct mesa_node){MESA_LLVMPIPE, -1, "llvmpipe"});
    return screens[0] != NULL;
}

const struct als_pipe_driver llvmpipe_driver = {"llvmpipe", CL_DEVICE_TYPE_CPU, probe_llvmpipe, true};
const struct als_pipe_driver nouveau_driver = {"nouveau", CL_DEVICE_TYPE_GPU, probe_nouveau, false};
const struct als_pipe_driver radeonsi_driver = {"radeonsi", CL_DEVICE_TYPE_GPU, probe_radeonsi, false};
