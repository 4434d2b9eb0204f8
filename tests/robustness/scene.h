// Plays a function as the whole life of an application: in a child process, whose parent never touches
// OpenCL.
#pragma once

#include "harness/cmocka_includes.h"

#include <CL/cl.h>
#include <stdbool.h>

// For a scene, on any thread.
#define CHECK(condition) ((condition) ? (void)0 : fail_scene(#condition, __FILE__, __LINE__))
_Noreturn void fail_scene(const char *condition, const char *file, int line);

// The scene must end with status 0, having printed just this on standard output and error together.
void assert_scene_prints(void (*scene)(void), const char *expected);

struct application {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_mem buffer; // one int, 0 at first
    cl_program program;
    cl_kernel kernel; // called k; its first argument is the buffer
};

#define COUNTING_SOURCE "kernel void k(global int *p) { ++*p; }"

// Each ends the scene if it fails.
cl_platform_id find_alsike(void);
struct application open_device(cl_platform_id platform, cl_device_type type);
void build_kernel(struct application *application, const char *source, const char *options);
// On Alsike's CPU.
struct application open_application(const char *source);
int read_value(const struct application *application);
// Returns the buffer's value afterwards.
int run_kernel(const struct application *application);
void close_application(const struct application *application);
