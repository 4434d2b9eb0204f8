#pragma once

#include <stddef.h>

// As memcpy, but writes past the caches where the processor can, which spares reading the destination.
void als_stream_copy(char *to, const char *from, size_t size);
