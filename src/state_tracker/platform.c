// Finds the devices. A driver is probed only when a query could match one of its devices, so that a program
// that asks for the CPU never starts a GPU.
#include "state_tracker/device.h"
#include "util/debug.h"

#include <stdlib.h>
#include <string.h>

#define MAX_DRIVERS 8

struct _cl_platform_id the_platform = {{.dispatch = &icd_dispatch, .kind = OBJECT_PLATFORM}};

struct chosen_driver {
    const struct als_pipe_driver *driver;
    bool is_probed;
    cl_uint device_count;
    cl_device_id devices[MAX_ROOT_DEVICES];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct chosen_driver chosen[MAX_DRIVERS];
static size_t chosen_count;
static unsigned root_count;

static void choose(const struct als_pipe_driver *driver)
{
    for (size_t i = 0; i < chosen_count; i++)
        if (chosen[i].driver == driver)
            return;
    if (chosen_count < MAX_DRIVERS)
        chosen[chosen_count++].driver = driver;
}

static void choose_by_name(const char *name, size_t length)
{
    for (const struct als_pipe_driver *const *driver = als_pipe_drivers; *driver; driver++) {
        if (strlen((*driver)->name) == length && strncmp((*driver)->name, name, length) == 0) {
            choose(*driver);
            return;
        }
    }
    als_debug(ALS_DEBUG_DEVICES, "ALSIKE_DEVICES names \"%.*s\", which is no driver of this build",
              (int)length, name);
}

static void choose_drivers(void)
{
    const char *list = secure_getenv("ALSIKE_DEVICES");
    if (!list || !*list) {
        for (const struct als_pipe_driver *const *driver = als_pipe_drivers; *driver; driver++)
            if (!(*driver)->is_opt_in)
                choose(*driver);
        return;
    }
    while (*(list += strspn(list, ", "))) {
        size_t length = strcspn(list, ", ");
        choose_by_name(list, length);
        list += length;
    }
}

static void probe(struct chosen_driver *entry)
{
    struct als_pipe_screen *screens[MAX_ROOT_DEVICES];
    size_t count = entry->driver->probe(screens, MAX_ROOT_DEVICES - root_count);
    entry->is_probed = true;
    if (count == 0)
        als_debug(ALS_DEBUG_DEVICES, "%s: no device", entry->driver->name);
    for (size_t i = 0; i < count; i++) {
        cl_device_id device = device_create_root(screens[i], root_count);
        als_debug(ALS_DEBUG_DEVICES, "%s: %s%s", entry->driver->name, screens[i]->caps->name,
                  device ? "" : " is left out for lack of memory");
        if (device) {
            entry->devices[entry->device_count++] = device;
            root_count++;
        }
    }
}

cl_uint platform_find_devices(cl_device_type types, cl_device_id devices[MAX_ROOT_DEVICES])
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_drivers);

    bool wants_first = types & CL_DEVICE_TYPE_DEFAULT;
    cl_uint count = 0;
    pthread_mutex_lock(&lock);
    for (struct chosen_driver *entry = chosen; entry < chosen + chosen_count; entry++) {
        if (!entry->is_probed && (wants_first || entry->driver->types & types))
            probe(entry);
        for (cl_uint i = 0; i < entry->device_count; i++) {
            if (wants_first || entry->devices[i]->caps->type & types)
                devices[count++] = entry->devices[i];
            wants_first = false;
        }
    }
    pthread_mutex_unlock(&lock);
    return count;
}
