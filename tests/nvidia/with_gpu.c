// Runs a test on the NVIDIA GPUs, or tells meson that it was skipped.
#include "harness/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define EXIT_SKIPPED 77

int main(int count, char **arguments)
{
    if (count < 2) {
        fprintf(stderr, "usage: with_gpu PROGRAM [ARGUMENT...]\n");
        return EXIT_FAILURE;
    }
    setenv("ALSIKE_DEVICES", "nvidia", true);
    cl_platform_id platform = harness_platform();
    if (!platform) {
        fprintf(stderr, "the ICD loader does not find Alsike\n");
        return EXIT_FAILURE;
    }
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 0, NULL, &(cl_uint){0}) == CL_DEVICE_NOT_FOUND) {
        puts("skipped: there is no NVIDIA GPU; ALSIKE_DEBUG=devices says why");
        return EXIT_SKIPPED;
    }
    execv(arguments[1], arguments + 1);
    perror(arguments[1]);
    return EXIT_FAILURE;
}
