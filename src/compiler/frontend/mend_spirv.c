// Rewrites what LLVM's SPIR-V back end writes and older validators and drivers refuse.
//
//     %index = OpConstantNull %uint        =>   %index = OpConstant %uint 0
//     OpDecorate %object Alignment -128    =>   OpDecorate %object Alignment 128
//
// The first is the index of a structure's first member. Runs before validation, so the words may be anything.
#include "compiler/frontend/passes.h"
#include "util/spirv_words.h"

struct als_bytes mend_spirv(const uint32_t *words, size_t count)
{
    struct als_bytes mended = {0};
    uint32_t word_type = 0;
    for (size_t at = 0, length; at < count; at += length) {
        length = at ? words[at] >> 16 : SPIRV_HEADER_WORDS;
        length = length && length <= count - at ? length : count - at;
        if (words[at] == (4 << 16 | SpvOpTypeInt) && length == 4 && words[at + 2] == 32)
            word_type = words[at + 1];
        if (words[at] == (3 << 16 | SpvOpConstantNull) && length == 3 && words[at + 1] == word_type)
            als_bytes_append(&mended, (uint32_t[]){4 << 16 | SpvOpConstant, word_type, words[at + 2], 0},
                             4 * sizeof(*words));
        else if (words[at] == (4 << 16 | SpvOpDecorate) && length == 4 &&
                 words[at + 2] == SpvDecorationAlignment && words[at + 3] == (uint32_t)-128)
            als_bytes_append(&mended, (uint32_t[]){words[at], words[at + 1], SpvDecorationAlignment, 128},
                             4 * sizeof(*words));
        else
            als_bytes_append(&mended, &words[at], length * sizeof(*words));
    }
    return mended;
}
