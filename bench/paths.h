// Finds the program's own files and the implementations' .icd files.
#pragma once

#include <glob.h>
#include <limits.h>
#include <stdbool.h>

// `relative` is taken from the folder that holds the running program.
void path_beside_program(char path[PATH_MAX], const char *relative);

// `place` is an .icd file, a prefix with etc/OpenCL/vendors in it, or a folder of .icd files. Returns whether
// it has any; the caller then frees them with globfree.
bool find_icds(const char *place, glob_t *found);
