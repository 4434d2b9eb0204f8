// A binary is refused with a reason, or gives a program that survives being written and read again.
#include "target.h"

#define CHECKSUM_OFFSET 8

bool make_seed(size_t index, struct als_bytes *seed)
{
    if (index == 0)
        als_program_write(sample_program(), seed);
    return index == 0;
}

static void read_binary(const void *data, size_t size)
{
    struct als_bytes log = {0}, written = {0}, rewritten = {0};
    struct als_program *program = als_program_read(data, size, &log);
    EXPECT(!program == (log.size != 0));
    if (program) {
        als_program_write(program, &written);
        struct als_program *again = als_program_read(written.data, written.size, &log);
        EXPECT(again);
        als_program_write(again, &rewritten);
        EXPECT(written.size == rewritten.size && memcmp(written.data, rewritten.data, written.size) == 0);
        als_program_free(again);
        accepted_inputs++;
    }
    als_program_free(program);
    als_bytes_free(&log);
    als_bytes_free(&written);
    als_bytes_free(&rewritten);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_binary(data, size);
    struct als_bytes sealed = {0};
    als_bytes_append(&sealed, data, size);
    reseal(&sealed, CHECKSUM_OFFSET);
    read_binary(sealed.data, sealed.size);
    als_bytes_free(&sealed);
    return 0;
}
