#include "util/printf_directive.h"

#include <string.h>

struct reader {
    const char *next;
    const char *end;
};

// Returns the next character and passes it if it is in the set; otherwise NUL.
static char take(struct reader *reader, const char *set)
{
    if (reader->next == reader->end || !*reader->next || !strchr(set, *reader->next))
        return '\0';
    return *reader->next++;
}

static int take_number(struct reader *reader)
{
    int number = 0;
    for (char digit; (digit = take(reader, "0123456789"));) {
        number = 10 * number + (digit - '0');
        if (number > ALS_PRINTF_MAX_FIELD)
            number = ALS_PRINTF_MAX_FIELD;
    }
    return number;
}

static unsigned take_length(struct reader *reader)
{
    if (take(reader, "h")) {
        if (take(reader, "h"))
            return 1;
        return take(reader, "l") ? 4 : 2;
    }
    if (take(reader, "l")) {
        // OpenCL reserves "ll" and "j", but kernels ported from C use them.
        take(reader, "l");
        return 8;
    }
    return take(reader, "ztj") ? 8 : 0;
}

size_t als_read_printf_directive(const char *text, size_t size, struct als_printf_directive *directive)
{
    struct reader reader = {text + 1, text + size};
    *directive = (struct als_printf_directive){.precision = -1};
    for (char flag; (flag = take(&reader, "-+ #0"));) {
        if (!strchr(directive->flags, flag))
            directive->flags[strlen(directive->flags)] = flag;
    }
    directive->width = take_number(&reader);
    if (take(&reader, "."))
        directive->precision = take_number(&reader);
    // The argument knows its own number of elements.
    if (take(&reader, "v"))
        take_number(&reader);
    directive->length_bytes = take_length(&reader);
    directive->conversion = take(&reader, "diouxXfFeEgGaAcsp%");
    return (size_t)(reader.next - text);
}
