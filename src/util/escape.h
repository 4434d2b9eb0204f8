// Makes any bytes safe to show.
#pragma once

#include "util/bytes.h"

// Appends the text as the inside of a JSON string, which is valid UTF-8 and has no control character for a
// terminal to obey. A byte that is not part of a character becomes U+FFFD.
void als_append_escaped(struct als_bytes *output, const char *text);
