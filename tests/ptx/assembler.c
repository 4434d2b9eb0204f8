#include "ptx/assembler.h"

#include "alsike/compiler/ptx_abi.h"

#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

bool has_assembler(void)
{
    return access(PTXAS, X_OK) == 0;
}

bool assembles(const struct als_bytes *code)
{
    const char *text = code->data + sizeof(struct als_ptx_needs);
    int file = memfd_create("ptx", 0), status = -1;
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    char *arguments[] = {PTXAS, "-arch=sm_90", "-O0", "-o", "/dev/null", path, NULL};
    pid_t child;
    if (write(file, text, strlen(text)) == (ssize_t)strlen(text) &&
        posix_spawn(&child, PTXAS, NULL, NULL, arguments, environ) == 0)
        waitpid(child, &status, 0);
    close(file);
    return status == 0;
}
