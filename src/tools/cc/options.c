// getopt is no use here: every option that is not ours is a build option, which only the compiler can judge.
#include "tools/cc/options.h"

#include "alsike/compiler/cpu_abi.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: alsike-cc [OPTION]... FILE...\n"
    "Compiles OpenCL kernels, and shows what becomes of them. It needs no GPU.\n"
    "A FILE holds OpenCL C, C++ for OpenCL (.clcpp), SPIR-V, LLVM bitcode for spir64 or a program\n"
    "binary; - is standard input. Several files are linked.\n"
    "\n"
    "  --emit=binary       a program for clCreateProgramWithBinary (the default), in NAME.bin\n"
    "  --emit=spirv        a module for clCreateProgramWithIL on any platform, in NAME.spv\n"
    "  --emit=llvm         LLVM IR; this and the next four go to standard output\n"
    "  --emit=asm          assembly for the CPU\n"
    "  --emit=ptx          PTX for NVIDIA's GPUs\n"
    "  --emit=amdgcn       assembly for AMD's GPUs\n"
    "  --report            explain by source line how each kernel runs on the CPU\n"
    "  -o FILE             write here; - is standard output\n"
    "  -c                  compile only, for clLinkProgram or a later alsike-cc\n"
    "\n"
    "  --arch=NAME         sse2, sse4.2, avx2, avx512, neon; sm_70 and up; gfx900 and up; or mesa\n"
    "                      (default: this CPU; sm_90 for PTX; gfx1100 for AMD)\n"
    "  --stage=NAME        with --emit=llvm: portable (the default), normalised, specialised,\n"
    "                      prepared, vectorized, regions, assembled or final\n"
    "  --kernel=NAME       show only this kernel\n"
    "  --local-size=X,Y,Z  make CPU code for this work-group size\n"
    "  --width=N           make CPU code that runs N work-items of a row at once; 1 is scalar\n"
    "  --general           do not assume that buffers are under 2 GiB and apart, and groups whole\n"
    "\n"
    "  -I DIR, -D NAME[=VALUE], -U NAME, -g, -w, -Werror, -cl-std=VERSION, -cl-*\n"
    "                      as for clBuildProgram\n"
    "  --help, --version\n";

static const char *const output_names[] = {"binary", "spirv", "llvm", "asm", "ptx", "amdgcn"};

void fail(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("alsike-cc: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs(status == EXIT_USAGE ? " (see alsike-cc --help)\n" : "\n", stderr);
    va_end(arguments);
    exit(status);
}

struct scanner {
    char **next;
    char **end;
};

// The value of the next option if that has this name: "--name=VALUE", "-nVALUE", or the word after the name.
static const char *take_value(struct scanner *scanner, const char *name)
{
    size_t length = strlen(name);
    bool is_long = name[1] == '-';
    const char *word = *scanner->next;
    if (strncmp(word, name, length) != 0 || (is_long && word[length] && word[length] != '='))
        return NULL;
    const char *value = word + length + (is_long && word[length]);
    if (!word[length] && scanner->next + 1 < scanner->end)
        value = *++scanner->next;
    if (!*value)
        fail(EXIT_USAGE, "the option %s needs a value", name);
    return value;
}

static enum output read_output(const char *name)
{
    for (size_t i = 0; i < sizeof output_names / sizeof output_names[0]; i++) {
        if (strcmp(name, output_names[i]) == 0)
            return (enum output)i;
    }
    fail(EXIT_USAGE, "--emit takes binary, spirv, llvm, asm, ptx or amdgcn, not '%s'", name);
}

static void read_local_size(const char *text, uint32_t size[3])
{
    const char *rest = text;
    unsigned long total = 1;
    for (int d = 0; d < 3; d++) {
        char *end = (char *)rest;
        unsigned long number = *rest ? strtoul(rest, &end, 10) : 1;
        size[d] = number <= ALS_CPU_MAX_GROUP_SIZE ? number : 0;
        total *= size[d];
        rest = end + ((*end == ',' || *end == 'x') && end[1]);
    }
    if (*rest || !total || total > ALS_CPU_MAX_GROUP_SIZE)
        fail(EXIT_USAGE, "--local-size takes up to three numbers whose product is 1 to %d, not '%s'",
             ALS_CPU_MAX_GROUP_SIZE, text);
}

static uint32_t read_width(const char *text)
{
    char *end;
    unsigned long width = strtoul(text, &end, 10);
    if (*end || !width || width > 64 || (width & (width - 1)))
        fail(EXIT_USAGE, "--width takes a power of two up to 64, not '%s'", text);
    return width;
}

// The shell has split the words already, and the compiler must not do so again.
static void add_build_option(struct als_bytes *options, const char *name, const char *value)
{
    size_t length = strlen(value);
    while (name[1] == 'I' && length && value[length - 1] == '\\')
        length--;
    als_bytes_printf(options, "%s\"%s", options->size ? " " : "", name);
    for (size_t i = 0; i < length; i++)
        als_bytes_printf(options, value[i] == '"' ? "\\%c" : "%c", value[i]);
    als_bytes_printf(options, "\"");
}

static bool take_build_option(struct scanner *scanner, struct command_line *line)
{
    static const char *const valued[] = {"-D", "-I", "-U", "-x"};
    for (size_t i = 0; i < sizeof valued / sizeof valued[0]; i++) {
        const char *value = take_value(scanner, valued[i]);
        if (value) {
            add_build_option(&line->build_options, valued[i], value);
            return true;
        }
    }
    const char *word = *scanner->next;
    line->names_language |= strncmp(word, "-cl-std=", strlen("-cl-std=")) == 0;
    if (word[1] != '-')
        add_build_option(&line->build_options, word, "");
    return word[1] != '-';
}

static void take_option(struct scanner *scanner, struct command_line *line)
{
    const char *word = *scanner->next;
    const char *value;
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "--version") == 0) {
        fputs(strcmp(word, "--version") == 0 ? "alsike-cc " ALSIKE_VERSION "\n" : usage, stdout);
        exit(EXIT_SUCCESS);
    }
    if (strcmp(word, "--report") == 0)
        line->output = OUTPUT_REPORT;
    else if (strcmp(word, "--general") == 0)
        line->is_general = true;
    else if (strcmp(word, "-c") == 0)
        line->only_compiles = true;
    else if ((value = take_value(scanner, "--emit")))
        line->output = read_output(value);
    else if ((value = take_value(scanner, "-o")))
        line->output_path = value;
    else if ((value = take_value(scanner, "--arch")))
        line->architecture = value;
    else if ((value = take_value(scanner, "--stage")))
        line->stage = value;
    else if ((value = take_value(scanner, "--kernel")))
        line->kernel = value;
    else if ((value = take_value(scanner, "--local-size")))
        read_local_size(value, line->local_size);
    else if ((value = take_value(scanner, "--width")))
        line->width = read_width(value);
    else if (!take_build_option(scanner, line))
        fail(EXIT_USAGE, "unknown option '%s'", word);
}

struct command_line read_command_line(int count, char **arguments)
{
    struct command_line line = {.inputs = arguments};
    bool takes_options = true;
    int outputs = 0;
    for (struct scanner scanner = {arguments + 1, arguments + count}; scanner.next < scanner.end;
         scanner.next++) {
        char *word = *scanner.next;
        if (!takes_options || word[0] != '-' || !word[1]) {
            line.inputs[line.input_count++] = word;
        } else if (strcmp(word, "--") == 0) {
            takes_options = false;
        } else {
            outputs += strcmp(word, "--report") == 0 || strncmp(word, "--emit", strlen("--emit")) == 0;
            take_option(&scanner, &line);
        }
    }
    if (!line.input_count)
        fail(EXIT_USAGE, "no input file");
    if (outputs > 1)
        fail(EXIT_USAGE, "give only one --emit or --report");
    if (line.stage && line.output != OUTPUT_LLVM)
        fail(EXIT_USAGE, "--stage goes with --emit=llvm");
    if (line.only_compiles && line.input_count > 1)
        fail(EXIT_USAGE, "-c takes one file");
    return line;
}
