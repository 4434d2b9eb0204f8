#include "compiler/ir/source_place.h"

#include <ctype.h>
#include <llvm-c/DebugInfo.h>
#include <stddef.h>

// Generated kernels can be one endless line.
#define LONGEST_TEXT 160

// Lines end as they do for Clang: with LF, CR LF or CR.
static const char *skip_line(const char *text, const char *end)
{
    while (text < end && *text != '\n' && *text != '\r')
        text++;
    if (end - text >= 2 && text[0] == '\r' && text[1] == '\n')
        text++;
    return text < end ? text + 1 : end;
}

struct source_place find_source_place(LLVMMetadataRef location)
{
    LLVMMetadataRef file = location ? LLVMDIScopeGetFile(LLVMDILocationGetScope(location)) : NULL;
    if (!file || !LLVMDILocationGetLine(location))
        return (struct source_place){.file = "", .text = ""};
    unsigned length;
    struct source_place place = {LLVMDIFileGetFilename(file, &length),
                                 .line = LLVMDILocationGetLine(location)};
    place.file_length = (int)length;

    const char *text = LLVMDIFileGetSource(file, &length);
    const char *end = text + length;
    for (unsigned line = 1; line < place.line && text < end; line++)
        text = skip_line(text, end);
    end = skip_line(text, end);
    while (text < end && isspace((unsigned char)*text))
        text++;
    while (text < end && isspace((unsigned char)end[-1]))
        end--;
    place.text = text;
    place.text_length = end - text <= LONGEST_TEXT ? (int)(end - text) : 0;
    return place;
}
