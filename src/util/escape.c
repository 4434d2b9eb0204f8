#include "util/escape.h"

#include <stdint.h>

#define REPLACEMENT_CHARACTER 0xfffd

// Returns the number of bytes in the first character, or 0 unless they are valid by RFC 3629. The C library's
// decoder depends on the application's locale.
static size_t decode(const unsigned char *text, uint32_t *character)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    *character = text[0];
    if (text[0] < 0x80)
        return 1;
    if (text[0] < 0xc0 || text[0] >= 0xf8)
        return 0;
    size_t size = 2 + (text[0] >= 0xe0) + (text[0] >= 0xf0);
    *character &= 0x7fu >> size;
    for (size_t i = 1; i < size; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *character = *character << 6 | (text[i] & 0x3f);
    }
    bool is_surrogate = *character >= 0xd800 && *character <= 0xdfff;
    return *character >= least[size] && *character <= 0x10ffff && !is_surrogate ? size : 0;
}

// Those of ASCII and Latin-1, and those that break a line or change the direction of text.
static bool is_control(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character < 0xa0) ||
           (character >= 0x2028 && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);
}

void als_append_escaped(struct als_bytes *output, const char *text)
{
    while (*text) {
        uint32_t character;
        size_t size = decode((const unsigned char *)text, &character);
        if (!size || is_control(character))
            als_bytes_printf(output, "\\u%04x", size ? character : REPLACEMENT_CHARACTER);
        else if (character == '"' || character == '\\')
            als_bytes_printf(output, "\\%c", *text);
        else
            als_bytes_append(output, text, size);
        text += size ? size : 1;
    }
}
