#include "pipe_drivers/cpu/placement.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

// Reads a list such as "0-3,8".
static bool read_set(const char *path, cpu_set_t *set)
{
    char line[4096];
    FILE *file = fopen(path, "re");
    bool found = file && fgets(line, sizeof line, file);
    if (file)
        fclose(file);
    CPU_ZERO(set);
    for (char *next = line; found && *next >= '0' && *next <= '9'; next += *next == ',') {
        unsigned long first = strtoul(next, &next, 10);
        unsigned long last = *next == '-' ? strtoul(next + 1, &next, 10) : first;
        for (; first <= last && first < CPU_SETSIZE; first++)
            CPU_SET(first, set);
    }
    return found;
}

cpu_set_t place_unit(uint32_t unit, uint32_t unit_count, const cpu_set_t *allowed, const char *nodes)
{
    char path[PATH_MAX];
    cpu_set_t online;
    snprintf(path, sizeof path, "%s/online", nodes);
    if (unit_count < (uint32_t)CPU_COUNT(allowed) || !read_set(path, &online) || CPU_COUNT(&online) < 2)
        return *allowed;
    int place = (int)((uint64_t)unit * CPU_COUNT(allowed) / unit_count);
    for (int node = 0; node < CPU_SETSIZE; node++) {
        cpu_set_t own;
        snprintf(path, sizeof path, "%s/node%d/cpulist", nodes, node);
        if (!CPU_ISSET(node, &online) || !read_set(path, &own))
            continue;
        CPU_AND(&own, &own, allowed);
        place -= CPU_COUNT(&own);
        if (place < 0)
            return own;
    }
    return *allowed;
}
