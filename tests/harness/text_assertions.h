// Assertions on text. They need no library, so the tests that link the compiler have them too.
#pragma once

#include "harness/cmocka_includes.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static inline void check_text(const char *text, const char *part, bool is_wanted, const char *file, int line)
{
    if (text && (strstr(text, part) != NULL) == is_wanted)
        return;
    // Not through cmocka, which cuts a message short at 1 KiB.
    fprintf(stderr, "\"%s\" %s in:\n%s\n", part, is_wanted ? "is not" : "should not be",
            text ? text : "(null)");
    _fail(file, line);
}

#define assert_contains(text, part) check_text(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_text(text, part, false, __FILE__, __LINE__)
