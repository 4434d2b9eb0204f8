// Options are accepted in silence or refused with a reason, and never give Clang a file to compile.
#include "compiler/frontend/options.h"
#include "target.h"

bool make_seed(size_t index, struct als_bytes *seed)
{
    static const char *const seeds[] = {
        "-cl-std=CL3.0 -D X=\"a b\" -DF(x)=#x -U Y\t-w\n-cl-fast-relaxed-math -g",
        "-I\"a dir\" -I 'b dir' -I'c dir' -I d\\ ir -D C=' ' -D Q=\\\"q\\\" -Wno-unused",
        "-x spir -spir-std=1.2",
        "-create-library -enable-link-options -cl-denorms-are-zero -cl-no-signed-zeroes",
    };
    if (index < COUNT_OF(seeds))
        als_bytes_printf(seed, "%s", seeds[index]);
    return index < COUNT_OF(seeds);
}

static void parse(const char *text, enum option_stage stage)
{
    struct options options;
    struct als_bytes log = {0};
    bool is_valid = parse_options(text, stage, &options, &log);
    EXPECT(is_valid == (log.size == 0));
    als_bytes_free(&log);
    if (!is_valid)
        return;
    for (size_t i = 0; i < options.clang_arguments.count; i++)
        EXPECT(options.clang_arguments.items[i][0] == '-');
    free_options(&options);
    accepted_inputs++;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup(size ? (const char *)data : "", size);
    parse(text, STAGE_COMPILE);
    parse(text, STAGE_LINK);
    free(text);
    return 0;
}
