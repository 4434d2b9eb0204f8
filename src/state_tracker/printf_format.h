// Turns the records of a printf buffer into text.
#pragma once

#include <stddef.h>
#include <stdio.h>

// A kernel can write anything to the buffer, so nothing in it is trusted: a malformed record ends the output,
// and a specification that is malformed or has no argument is copied as it stands.
void print_printf_records(FILE *stream, const void *records, size_t size);
