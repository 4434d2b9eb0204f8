#include "pipe_drivers/nvidia/settings.h"

#include "util/debug.h"

#include <pthread.h>
#include <stdlib.h>

#define MAX_ITEMS 16

static struct gpu_settings settings = {.specialising = SPECIALISE_GRADUALLY};

static void read_specialising(const char *text)
{
    if (text[0] >= '0' && text[0] <= '0' + SPECIALISE_AT_ONCE && !text[1])
        settings.specialising = (enum specialising)(text[0] - '0');
    else
        als_debug(ALS_DEBUG_DEVICES, "ignoring ALSIKE_NVIDIA_SPECIALISE=%s: not 0, 1 or 2", text);
}

static void read_items(const char *text)
{
    char *end;
    bool of_groups = text[0] == 'g';
    unsigned long columns = strtoul(text + of_groups, &end, 10);
    unsigned long rows = *end == 'x' ? strtoul(end + 1, &end, 10) : 0;
    if (*end || columns < 1 || columns > MAX_ITEMS || rows < 1 || rows > MAX_ITEMS / columns) {
        als_debug(ALS_DEBUG_DEVICES, "ignoring ALSIKE_NVIDIA_ITEMS=%s: not like 4x1 or g2x2, up to %d in all",
                  text, MAX_ITEMS);
        return;
    }
    settings.merging = of_groups ? ALS_PTX_MERGE_GROUPS : ALS_PTX_MERGE_ITEMS;
    settings.items[0] = (uint32_t)columns;
    settings.items[1] = (uint32_t)rows;
}

static void read_settings(void)
{
    const char *text = secure_getenv("ALSIKE_NVIDIA_SPECIALISE");
    if (text && *text)
        read_specialising(text);
    text = secure_getenv("ALSIKE_NVIDIA_ITEMS");
    if (text && *text)
        read_items(text);
}

const struct gpu_settings *gpu_settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &settings;
}
