#include "util/bytes.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *als_bytes_extend(struct als_bytes *bytes, size_t size)
{
    if (bytes->failed || size > SIZE_MAX / 4 - bytes->size) {
        bytes->failed = true;
        return NULL;
    }
    size_t needed = bytes->size + size + 1;
    if (needed > bytes->capacity) {
        size_t capacity = needed + bytes->capacity + 63;
        char *data = realloc(bytes->data, capacity);
        if (!data) {
            bytes->failed = true;
            return NULL;
        }
        bytes->data = data;
        bytes->capacity = capacity;
    }
    char *start = bytes->data + bytes->size;
    bytes->size += size;
    bytes->data[bytes->size] = '\0';
    return start;
}

void als_bytes_append(struct als_bytes *bytes, const void *data, size_t size)
{
    void *start = als_bytes_extend(bytes, size);
    if (start && size)
        memcpy(start, data, size);
}

void als_bytes_vprintf(struct als_bytes *bytes, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    char *start = als_bytes_extend(bytes, length < 0 ? SIZE_MAX : (size_t)length);
    if (start)
        vsnprintf(start, (size_t)length + 1, format, arguments);
}

void als_bytes_printf(struct als_bytes *bytes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    als_bytes_vprintf(bytes, format, arguments);
    va_end(arguments);
}

const char *als_bytes_text(const struct als_bytes *bytes)
{
    return bytes->data ? bytes->data : "";
}

void als_bytes_free(struct als_bytes *bytes)
{
    free(bytes->data);
    *bytes = (struct als_bytes){0};
}
