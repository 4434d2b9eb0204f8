#include "descendants.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

// Fields of /proc/PID/stat, numbered as in proc(5). The four times are the process's own and its ended
// children's.
enum {
    FIELD_STATE = 3,
    FIELD_PARENT = 4,
    FIELD_FIRST_TIME = 14,
    FIELD_LAST_TIME = 17
};

struct process {
    long parent;
    struct activity activity;
};

void descendants_adopt(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static bool read_process(long id, struct process *process)
{
    char path[64], line[1024];
    snprintf(path, sizeof path, "/proc/%ld/stat", id);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    // The second field is a name in brackets, which may hold anything.
    char *rest = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    fclose(file);

    *process = (struct process){0};
    for (int number = FIELD_STATE - 1; rest && number <= FIELD_LAST_TIME; number++) {
        const char *field = strsep(&rest, " ");
        if (number == FIELD_STATE)
            process->activity.running = *field == 'R' || *field == 'D';
        else if (number == FIELD_PARENT)
            process->parent = strtol(field, NULL, 10);
        else if (number >= FIELD_FIRST_TIME)
            process->activity.ticks += strtoull(field, NULL, 10);
    }
    return rest != NULL;
}

static bool descends_from(struct process process, long ancestor)
{
    while (process.parent != ancestor) {
        if (process.parent <= 1 || !read_process(process.parent, &process))
            return false;
    }
    return true;
}

struct activity descendants_activity(void)
{
    struct activity total = {0};
    DIR *folder = opendir("/proc");
    if (!folder)
        return total;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        long id = strtol(entry->d_name, NULL, 10);
        struct process process;
        if (id > 0 && read_process(id, &process) && descends_from(process, getpid())) {
            total.ticks += process.activity.ticks;
            total.running |= process.activity.running;
        }
    }
    closedir(folder);
    return total;
}
