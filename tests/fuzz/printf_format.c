// A kernel can leave anything in its printf buffer. The input is read as such a buffer, and also as a format
// that is given one argument of each kind.
#include "state_tracker/printf_format.h"
#include "alsike/compiler/printf_buffer.h"
#include "target.h"
#include "util/printf_directive.h"

static void add_item(struct als_bytes *record, uint16_t kind, uint16_t bytes, size_t count,
                     const void *elements)
{
    als_bytes_append(record, &(struct als_printf_item){kind, bytes, (uint32_t)count},
                     sizeof(struct als_printf_item));
    als_bytes_append(record, elements, bytes * count);
    als_bytes_append(record, "\0\0\0", -record->size % ALS_PRINTF_ALIGNMENT);
}

static void make_record(struct als_bytes *record, const void *format, size_t size)
{
    als_bytes_append(record, &(uint32_t){0}, sizeof(uint32_t));
    add_item(record, ALS_PRINTF_STRING, 1, size, format);
    add_item(record, ALS_PRINTF_INTEGER, 8, 1, (int64_t[]){INT64_MIN});
    add_item(record, ALS_PRINTF_FLOAT, 2, 2, (uint16_t[]){0x7c01, 0x8001});
    add_item(record, ALS_PRINTF_STRING, 1, 4, "text");
    add_item(record, ALS_PRINTF_INTEGER, 1, 3, "abc");
    add_item(record, ALS_PRINTF_FLOAT, 8, 1, (double[]){-1e300});
    memcpy(record->data, &(uint32_t){(uint32_t)record->size}, sizeof(uint32_t));
}

bool make_seed(size_t index, struct als_bytes *seed)
{
    static const char format[] = "%+-20ld %#.3v2hf%%%9.2s %0v3hhx %a %n %p %c\n";
    if (index == 0)
        als_bytes_printf(seed, "%s", format);
    else if (index == 1)
        make_record(seed, format, strlen(format));
    return index < 2;
}

static ssize_t count_bytes(void *total, const char *bytes, size_t size)
{
    (void)bytes;
    *(size_t *)total += size;
    return (ssize_t)size;
}

static void print(const void *records, size_t size)
{
    size_t total = 0;
    FILE *stream = fopencookie(&total, "w", (cookie_io_functions_t){.write = count_bytes});
    print_printf_records(stream, records, size);
    EXPECT(!ferror(stream) && fclose(stream) == 0);
    // No element is less than a byte, or prints much more than the widest field.
    EXPECT(total <= size * (ALS_PRINTF_MAX_FIELD + 400));
    accepted_inputs += total != 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    print(data, size);
    struct als_bytes record = {0};
    make_record(&record, data, size);
    print(record.data, record.size);
    als_bytes_free(&record);
    return 0;
}
