#include "state_tracker/printf_format.h"

#include "alsike/compiler/printf_buffer.h"
#include "util/printf_directive.h"

#include <CL/cl_half.h>
#include <locale.h>
#include <stdbool.h>
#include <string.h>

struct span {
    const char *data;
    size_t size;
};

struct item {
    struct als_printf_item head;
    const char *elements;
};

static void skip(struct span *span, size_t size)
{
    span->data += size;
    span->size -= size;
}

static bool is_valid_type(const struct als_printf_item *head)
{
    unsigned bytes = head->element_bytes;
    switch (head->kind) {
    case ALS_PRINTF_INTEGER:
        return bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8;
    case ALS_PRINTF_FLOAT:
        return bytes == 2 || bytes == 4 || bytes == 8;
    case ALS_PRINTF_STRING:
        return bytes == 1;
    default:
        return false;
    }
}

static bool take_item(struct span *record, struct item *item)
{
    if (record->size < sizeof item->head)
        return false;
    memcpy(&item->head, record->data, sizeof item->head);
    uint64_t size = sizeof item->head + (uint64_t)item->head.element_bytes * item->head.element_count;
    size = (size + ALS_PRINTF_ALIGNMENT - 1) / ALS_PRINTF_ALIGNMENT * ALS_PRINTF_ALIGNMENT;
    if (!is_valid_type(&item->head) || size > record->size)
        return false;
    item->elements = record->data + sizeof item->head;
    skip(record, size);
    return true;
}

// Keeps the low `bytes` bytes, and fills the rest with their sign or with zeros.
static uint64_t extend(uint64_t bits, unsigned bytes, bool is_signed)
{
    uint64_t sign = (uint64_t)1 << (8 * bytes - 1);
    bits &= sign | (sign - 1);
    return is_signed ? (bits ^ sign) - sign : bits;
}

// Khronos's function shifts the sign out of an int, which is undefined.
static float half_value(cl_half bits)
{
    float size = cl_half_to_float(bits & INT16_MAX);
    return bits > INT16_MAX ? -size : size;
}

static double real_value(const struct item *item, uint64_t bits)
{
    union {
        uint64_t bits;
        float as_float;
        double as_double;
    } value = {bits};
    if (item->head.kind == ALS_PRINTF_INTEGER)
        return (double)(int64_t)extend(bits, item->head.element_bytes, true);
    if (item->head.element_bytes == 2)
        return half_value((cl_half)bits);
    return item->head.element_bytes == 4 ? value.as_float : value.as_double;
}

static void print_text(FILE *stream, const struct als_printf_directive *directive, const char *text,
                       size_t size)
{
    int padding = size < (size_t)directive->width ? directive->width - (int)size : 0;
    bool is_left = strchr(directive->flags, '-');
    fprintf(stream, "%*s", is_left ? 0 : padding, "");
    fwrite(text, 1, size, stream);
    fprintf(stream, "%*s", is_left ? padding : 0, "");
}

static void print_element(FILE *stream, const struct als_printf_directive *directive, const struct item *item,
                          uint64_t bits)
{
    char conversion = directive->conversion;
    char text[24];
    if (conversion == 'c') {
        text[0] = (char)bits;
        print_text(stream, directive, text, 1);
    } else if (conversion == 'p') {
        snprintf(text, sizeof text, "0x%016llx", (unsigned long long)bits);
        print_text(stream, directive, text, strlen(text));
    } else if (strchr("diouxX", conversion)) {
        bool is_signed = conversion == 'd' || conversion == 'i';
        unsigned bytes = item->head.element_count > 1 ? item->head.element_bytes : 4;
        bits = extend(bits, item->head.element_bytes, is_signed);
        bits = extend(bits, directive->length_bytes ? directive->length_bytes : bytes, is_signed);
        snprintf(text, sizeof text, "%%%s*.*ll%c", directive->flags, conversion);
        fprintf(stream, text, directive->width, directive->precision, (unsigned long long)bits);
    } else {
        snprintf(text, sizeof text, "%%%s*.*%c", directive->flags, conversion);
        fprintf(stream, text, directive->width, directive->precision, real_value(item, bits));
    }
}

// Returns false, having printed nothing, if the conversion cannot show this item.
static bool print_item(FILE *stream, const struct als_printf_directive *directive, const struct item *item)
{
    size_t count = item->head.element_count;
    if ((directive->conversion == 's') != (item->head.kind == ALS_PRINTF_STRING))
        return false;
    if (directive->conversion == 's') {
        if (directive->precision >= 0 && count > (size_t)directive->precision)
            count = (size_t)directive->precision;
        print_text(stream, directive, item->elements, count);
        return true;
    }
    for (size_t index = 0; index < count; index++) {
        uint64_t bits = 0; // every device and host is little-endian
        memcpy(&bits, item->elements + index * item->head.element_bytes, item->head.element_bytes);
        if (index)
            fputc(',', stream);
        print_element(stream, directive, item, bits);
    }
    return true;
}

static bool print_record(FILE *stream, struct span record)
{
    struct item item;
    if (!take_item(&record, &item) || item.head.kind != ALS_PRINTF_STRING)
        return false;
    struct span format = {item.elements, item.head.element_count};
    while (format.size) {
        const char *percent = memchr(format.data, '%', format.size);
        size_t size = percent ? (size_t)(percent - format.data) : format.size;
        if (size) {
            fwrite(format.data, 1, size, stream);
        } else {
            struct als_printf_directive directive;
            size = als_read_printf_directive(format.data, format.size, &directive);
            if (directive.conversion == '%')
                fputc('%', stream);
            else if (!directive.conversion || !take_item(&record, &item) ||
                     !print_item(stream, &directive, &item))
                fwrite(format.data, 1, size, stream);
        }
        skip(&format, size);
    }
    return true;
}

void print_printf_records(FILE *stream, const void *records, size_t size)
{
    // The application's locale may have a decimal comma, which is also what separates a vector's elements.
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t previous = plain ? uselocale(plain) : (locale_t)0;
    flockfile(stream);

    struct span rest = {records, size};
    uint32_t record_size;
    while (rest.size >= sizeof record_size) {
        memcpy(&record_size, rest.data, sizeof record_size);
        if (record_size < sizeof record_size || record_size > rest.size)
            break;
        if (!print_record(stream,
                          (struct span){rest.data + sizeof record_size, record_size - sizeof record_size}))
            break;
        skip(&rest, record_size);
    }

    fflush(stream);
    funlockfile(stream);
    if (plain) {
        uselocale(previous);
        freelocale(plain);
    }
}
