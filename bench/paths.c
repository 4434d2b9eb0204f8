#include "paths.h"

#include <err.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void path_beside_program(char path[PATH_MAX], const char *relative)
{
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        err(EXIT_FAILURE, "cannot find the running program");
    if (snprintf(path, PATH_MAX, "%s/%s", dirname(program), relative) >= PATH_MAX)
        errx(EXIT_FAILURE, "the path of %s is too long", relative);
}

static bool glob_under(const char *place, const char *pattern, glob_t *found)
{
    // The place is a plain name, whatever characters it has.
    char full[3 * PATH_MAX];
    size_t length = 0;
    for (const char *c = place; *c; c++) {
        if (strchr("*?[\\", *c))
            full[length++] = '\\';
        full[length++] = *c;
    }
    snprintf(full + length, sizeof full - length, "%s", pattern);
    return glob(full, 0, NULL, found) == 0;
}

bool find_icds(const char *place, glob_t *found)
{
    if (!*place || strlen(place) >= PATH_MAX)
        return false;
    const char *extension = strrchr(place, '.');
    if (extension && strcmp(extension, ".icd") == 0)
        return glob_under(place, "", found);
    return glob_under(place, "/etc/OpenCL/vendors/*.icd", found) || glob_under(place, "/*.icd", found);
}
