#include "state_tracker/spirv_module.h"
#include "util/spirv_words.h"

#include <string.h>

struct instruction {
    uint32_t opcode;
    uint32_t operands[3]; // the first ones; zeros where there are fewer
    uint32_t word_count;
};

struct reader {
    const char *module;
    size_t word_count;
    size_t position;
};

static uint32_t word_at(const void *module, size_t index)
{
    uint32_t word;
    memcpy(&word, (const char *)module + index * sizeof word, sizeof word);
    return word;
}

static struct reader start_reading(const void *module, size_t size)
{
    return (struct reader){module, size / sizeof(uint32_t), SPIRV_HEADER_WORDS};
}

static bool read_instruction(struct reader *reader, struct instruction *instruction)
{
    if (reader->position >= reader->word_count)
        return false;
    uint32_t head = word_at(reader->module, reader->position);
    *instruction = (struct instruction){.opcode = head & 0xffff, .word_count = head >> 16};
    if (instruction->word_count == 0 || instruction->word_count > reader->word_count - reader->position)
        return false;
    for (uint32_t index = 0; index < 3 && index + 1 < instruction->word_count; index++)
        instruction->operands[index] = word_at(reader->module, reader->position + 1 + index);
    reader->position += instruction->word_count;
    return true;
}

bool is_spirv_module(const void *module, size_t size)
{
    if (size % sizeof(uint32_t) || size / sizeof(uint32_t) <= SPIRV_HEADER_WORDS ||
        word_at(module, 0) != SpvMagicNumber)
        return false;
    struct reader reader = start_reading(module, size);
    struct instruction instruction;
    while (read_instruction(&reader, &instruction))
        continue;
    return reader.position == reader.word_count;
}

static size_t type_size(struct reader reader, uint32_t type)
{
    for (struct instruction instruction; read_instruction(&reader, &instruction);) {
        if ((instruction.opcode == SpvOpTypeInt || instruction.opcode == SpvOpTypeFloat) &&
            instruction.operands[0] == type)
            return instruction.operands[1] <= 64 ? instruction.operands[1] / 8 : 0;
    }
    return 0;
}

size_t spirv_constant_size(const void *module, size_t size, uint32_t id)
{
    // Decorations come before what they decorate. No result is numbered 0.
    uint32_t result = 0;
    struct reader reader = start_reading(module, size);
    for (struct instruction instruction; read_instruction(&reader, &instruction);) {
        const uint32_t *operands = instruction.operands;
        if (instruction.opcode == SpvOpDecorate && instruction.word_count == 4 &&
            operands[1] == SpvDecorationSpecId && operands[2] == id)
            result = operands[0];
        if (!result || operands[1] != result)
            continue;
        if (instruction.opcode == SpvOpSpecConstantTrue || instruction.opcode == SpvOpSpecConstantFalse)
            return 1;
        if (instruction.opcode == SpvOpSpecConstant)
            return type_size(start_reading(module, size), operands[0]);
    }
    return 0;
}
