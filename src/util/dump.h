// Names for the files that ALSIKE_DUMP asks for.
#pragma once

#include <limits.h>
#include <stdbool.h>

bool als_dump_enabled(void);

// Gives FOLDER/NAME.SUFFIX the first time, then FOLDER/NAME-2.SUFFIX and so on, so that a process overwrites
// none of its own files. Returns false if nothing is to be saved.
bool als_dump_path(const char *name, const char *suffix, char path[PATH_MAX]);
// The same, as a new file that is open to read and write; or -1.
int als_dump_create(const char *name, const char *suffix);
