// What a case asks of a device, and what must come out, described without any OpenCL call.
//
// A plan and its data lie in memory that every process forked later shares at the same address. So the inputs
// and the reference are computed once, however many implementations race.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MAX_BUFFERS = 8,
    MAX_ARGUMENTS = 8,
    MAX_LAUNCHES = 256,
    // Before a checked run an output is filled with POISON. So are GUARD_BYTES after it, which must stay so.
    POISON = 0xcd,
    GUARD_BYTES = 256,
};

enum element {
    ELEMENT_BYTE,
    ELEMENT_WORD,
    ELEMENT_FLOAT,
    ELEMENT_DOUBLE,
};

// A result is right within `absolute + relative * |expected|`.
struct tolerance {
    double absolute;
    double relative;
};

enum pixel {
    PIXEL_GREY_BYTE, // bytes stand for 0 to 1
    PIXEL_RGBA_BYTES,
    PIXEL_GREY_FLOAT,
};

struct image {
    enum pixel pixel;
    size_t width, height, depth; // a 2D image has depth 1
};

struct buffer {
    size_t size;
    struct image image; // all 0 unless kernels see the content as an image
    // An input has only `initial`, and scratch memory has neither. An output that has both is reset before
    // each run.
    void *initial;
    void *expected;
    void *result; // `size + GUARD_BYTES` bytes read back from the device
    enum element element;
    struct tolerance tolerance;
};

struct argument {
    enum {
        ARGUMENT_END,
        ARGUMENT_BUFFER,
        ARGUMENT_LOCAL,
        ARGUMENT_VALUE
    } kind;
    size_t size;
    union {
        const struct buffer *buffer;
        int32_t as_int;
        float as_float;
        double as_double;
    } value;
};

struct launch {
    const char *kernel;
    size_t global[3]; // unused dimensions are 0
    size_t local[3];  // all 0 leaves the choice to the implementation
    struct argument arguments[MAX_ARGUMENTS];
};

// A blocking copy between the host and the plan's first buffer, in place of launches.
struct transfer {
    enum {
        TRANSFER_NONE,
        TRANSFER_WRITE,
        TRANSFER_READ
    } direction;
    bool is_pinned; // the host's side is a map of a CL_MEM_ALLOC_HOST_PTR buffer, and not from malloc
};

struct plan {
    const char *program; // a file in kernels/, without its ".cl"
    struct buffer buffers[MAX_BUFFERS];
    size_t buffer_count;
    struct launch launches[MAX_LAUNCHES];
    size_t launch_count;
    struct transfer transfer;
    unsigned repeats; // how often one run enqueues the launches; times are divided by it
    bool finish_each; // whether to wait after each repeat

    double scale;
    uint64_t random_state;
    size_t used, capacity; // of the shared memory, which begins with this struct
};

// The functions here end the program if the plan outgrows its limits.
struct plan *plan_create(void);
void plan_destroy(struct plan *plan);
// Empties the plan. Random numbers start over, so a case has the same data whichever cases ran before it.
void plan_reset(struct plan *plan, const char *program, double scale);

// `base` times the scale, rounded up to a multiple.
int scaled(const struct plan *plan, int base, int multiple);
// The same for a length whose `power`th power is the amount of work.
int scaled_side(const struct plan *plan, int base, int power, int multiple);
size_t round_up(size_t value, size_t multiple);

// Zeroed memory for the host alone, which lasts until the plan is reset.
void *plan_allocate(struct plan *plan, size_t size);

// These add a buffer and return its content, or what is expected of it, for the caller to fill.
void *plan_input(struct plan *plan, size_t size);
uint8_t *expect_bytes(struct plan *plan, size_t count);
uint32_t *expect_words(struct plan *plan, size_t count);
// Bytes that rounding may leave up to `steps` away from what is expected.
uint8_t *expect_bytes_within(struct plan *plan, size_t count, int steps);
// An expected NaN stands for a result that rounding may decide either way, and is not compared.
float *expect_floats(struct plan *plan, size_t count, struct tolerance tolerance);
double *expect_doubles(struct plan *plan, size_t count, struct tolerance tolerance);
// Makes an output one that kernels update in place, and returns its content before a run, zeroed.
void *plan_initial(struct plan *plan, const void *expected);

// The error of a float after `count` roundings with no cancellation. An error of 1 ulp counts as two.
struct tolerance roundings(double count);

uint32_t random_word(struct plan *plan);
float random_float(struct plan *plan, float low, float high);
// These add an input.
float *random_floats(struct plan *plan, size_t count, float low, float high);
void *random_bytes(struct plan *plan, size_t size);

// `data` is what the function that added the buffer returned.
struct argument buffer_argument(struct plan *plan, const void *data);
// The same for a buffer that every kernel takes as this image.
struct argument image_argument(struct plan *plan, const void *data, struct image image);
// Adds a buffer that only kernels touch.
struct argument scratch_argument(struct plan *plan, size_t size);
struct argument local_argument(size_t size);
struct argument int_argument(int32_t value); // for uint too
struct argument float_argument(float value);
struct argument double_argument(double value);

// Rounds the global size up to a multiple of the local size.
void plan_launch(struct plan *plan, struct launch launch);
