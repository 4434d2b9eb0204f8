#include "tools/cc/inputs.h"

#include "alsike/compiler/client.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct input {
    struct als_bytes content;
    struct als_bytes name;
    struct als_bytes options;
    struct als_program *binary; // or NULL, and then the request says how to compile it
    struct als_compile_request request;
};

void heed_compiler(enum als_compile_status status, struct als_bytes *log)
{
    fputs(als_bytes_text(log), stderr);
    if (status == ALS_COMPILE_NO_MEMORY)
        fail(EXIT_FAILURE, "out of memory");
    if (status != ALS_COMPILE_OK)
        exit(status == ALS_COMPILE_BAD_OPTIONS ? EXIT_USAGE : EXIT_FAILURE);
    als_bytes_free(log);
}

static struct als_bytes read_file(const char *path)
{
    // More than the compiler would take, so that an endless file ends in its message.
    enum {
        MOST_BYTES = 1 << 30
    };
    bool is_piped = strcmp(path, "-") == 0;
    FILE *file = is_piped ? stdin : fopen(path, "rb");
    struct als_bytes content = {0};
    while (file && !feof(file) && !ferror(file) && !content.failed && content.size < MOST_BYTES) {
        char block[1 << 16];
        als_bytes_append(&content, block, fread(block, 1, sizeof block, file));
    }
    if (!file || ferror(file) || content.failed)
        fail(EXIT_FAILURE, "cannot read %s: %m", path);
    if (!feof(file))
        fail(EXIT_FAILURE, "%s is over 1 GiB long", path);
    if (!is_piped)
        fclose(file);
    return content;
}

static bool starts_with(const struct als_bytes *content, const char magic[4])
{
    return content->size >= 4 && memcmp(content->data, magic, 4) == 0;
}

static bool is_cxx_file(const char *path)
{
    const char *ending = strrchr(path, '.');
    return ending && (strcmp(ending, ".clcpp") == 0 || strcmp(ending, ".cpp") == 0);
}

static struct input open_input(const struct command_line *line, const struct device *device, const char *path)
{
    struct input input = {read_file(path)};
    if (starts_with(&input.content, "\211ALS")) {
        struct als_bytes log = {0};
        input.binary = als_program_read(input.content.data, input.content.size, &log);
        if (!input.binary)
            fprintf(stderr, "%s: ", path);
        heed_compiler(input.binary ? ALS_COMPILE_OK : ALS_COMPILE_BAD_INPUT, &log);
        return input;
    }
    enum als_language language = ALS_LANGUAGE_SOURCE;
    if (starts_with(&input.content, "\x03\x02\x23\x07") || starts_with(&input.content, "\x07\x23\x02\x03"))
        language = ALS_LANGUAGE_SPIRV;
    else if (starts_with(&input.content, "BC\xc0\xde") || starts_with(&input.content, "\xde\xc0\x17\x0b"))
        language = ALS_LANGUAGE_SPIR;

    // Clang would take a name that starts with a dash for an option.
    if (strcmp(path, "-") == 0)
        als_bytes_printf(&input.name, "<stdin>");
    else
        als_bytes_printf(&input.name, "%s%s", path[0] == '-' ? "./" : "", path);
    als_bytes_printf(&input.options, "%s%s",
                     is_cxx_file(path) && !line->names_language ? "-cl-std=CLC++2021 " : "",
                     als_bytes_text(&line->build_options));
    input.request = (struct als_compile_request){
        .target = device->target,
        .kind = line->only_compiles || line->input_count > 1 ? ALS_PROGRAM_OBJECT : ALS_PROGRAM_EXECUTABLE,
        .language = language,
        .input = als_bytes_text(&input.content),
        .input_size = input.content.size,
        .options = als_bytes_text(&input.options),
        .name = als_bytes_text(&input.name),
    };
    return input;
}

static void close_input(struct input *input)
{
    als_bytes_free(&input->content);
    als_bytes_free(&input->name);
    als_bytes_free(&input->options);
}

static struct als_program *compile_input(struct input *input)
{
    struct als_program *program = input->binary;
    struct als_bytes log = {0};
    if (!program)
        heed_compiler(als_compile(&input->request, &program, &log), &log);
    close_input(input);
    return program;
}

// Takes the first input, which is open already.
static struct als_link_request gather_objects(const struct command_line *line, const struct device *device,
                                              struct input *first)
{
    const struct als_program **programs =
        (const struct als_program **)calloc(line->input_count, sizeof *programs);
    if (!programs)
        fail(EXIT_FAILURE, "out of memory");
    for (int i = 0; i < line->input_count; i++) {
        struct input input = i ? open_input(line, device, line->inputs[i]) : *first;
        programs[i] = compile_input(&input);
        if (programs[i]->kind == ALS_PROGRAM_EXECUTABLE && line->input_count > 1)
            fail(EXIT_FAILURE, "%s is linked already; make it with -c", line->inputs[i]);
    }
    return (struct als_link_request){device->target, line->only_compiles ? "-create-library" : "",
                                     line->input_count, programs};
}

static void free_objects(const struct als_link_request *request)
{
    for (size_t i = 0; i < request->program_count; i++)
        als_program_free((struct als_program *)request->programs[i]);
    free((void *)request->programs);
}

struct als_program *build_program(const struct command_line *line, const struct device *device)
{
    struct input first = open_input(line, device, line->inputs[0]);
    if (line->input_count == 1 &&
        (!first.binary || first.binary->kind == ALS_PROGRAM_EXECUTABLE || line->only_compiles))
        return compile_input(&first);
    struct als_link_request request = gather_objects(line, device, &first);
    struct als_program *program;
    struct als_bytes log = {0};
    heed_compiler(als_link(&request, &program, &log), &log);
    free_objects(&request);
    return program;
}

struct als_bytes list_whole_program(const struct command_line *line, const struct device *device,
                                    const char *listing)
{
    struct input first = open_input(line, device, line->inputs[0]);
    struct als_bytes text = {0}, log = {0};
    if (line->input_count == 1 && !first.binary) {
        heed_compiler(als_list_compiled(&first.request, listing, &text, &log), &log);
        close_input(&first);
        return text;
    }
    struct als_link_request request = gather_objects(line, device, &first);
    heed_compiler(als_list_linked(&request, listing, &text, &log), &log);
    free_objects(&request);
    return text;
}
