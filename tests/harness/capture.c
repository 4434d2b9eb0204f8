#include "harness/capture.h"

#include <sys/mman.h>
#include <unistd.h>

struct capture begin_capture(FILE *stream)
{
    fflush(stream);
    struct capture capture = {fileno(stream), memfd_create("capture", 0), dup(fileno(stream))};
    assert_true(capture.file >= 0 && capture.original >= 0 && dup2(capture.file, capture.descriptor) >= 0);
    return capture;
}

char *end_capture(struct harness *cl, struct capture capture)
{
    dup2(capture.original, capture.descriptor);
    close(capture.original);
    size_t size = (size_t)lseek(capture.file, 0, SEEK_END);
    char *text = harness_allocate(cl, size + 1);
    assert_int_equal(pread(capture.file, text, size, 0), size);
    close(capture.file);
    return text;
}
