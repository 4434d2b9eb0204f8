#include "plan.h"

#include <err.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ALIGNMENT = 64
};

struct plan *plan_create(void)
{
    // Only the pages that a case touches cost anything. The rest of the memory is left for the devices'
    // copies.
    size_t capacity = (size_t)sysconf(_SC_PHYS_PAGES) / 2 * (size_t)sysconf(_SC_PAGESIZE);
    struct plan *plan =
        mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (plan == MAP_FAILED)
        err(EXIT_FAILURE, "cannot reserve shared memory");
    plan->capacity = capacity;
    return plan;
}

void plan_destroy(struct plan *plan)
{
    munmap(plan, plan->capacity);
}

void plan_reset(struct plan *plan, const char *program, double scale)
{
    plan->program = program;
    plan->buffer_count = 0;
    plan->launch_count = 0;
    plan->transfer = (struct transfer){0};
    plan->repeats = 1;
    plan->finish_each = false;
    plan->scale = scale;
    plan->random_state = 1;
    plan->used = sizeof *plan;
}

size_t round_up(size_t value, size_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

int scaled_side(const struct plan *plan, int base, int power, int multiple)
{
    double side = fmax(1, round(base * pow(plan->scale, 1.0 / power)));
    if (side > INT32_MAX / 2)
        errx(EXIT_FAILURE, "%s: the scale is too large for 32-bit indices", plan->program);
    return (int)round_up((size_t)side, multiple);
}

int scaled(const struct plan *plan, int base, int multiple)
{
    return scaled_side(plan, base, 1, multiple);
}

static void *reserve(struct plan *plan, size_t size)
{
    size_t start = round_up(plan->used, ALIGNMENT);
    if (size > plan->capacity - start)
        errx(EXIT_FAILURE, "%s: the data would take more than half of the memory; lower the scale",
             plan->program);
    plan->used = start + size;
    return (char *)plan + start;
}

void *plan_allocate(struct plan *plan, size_t size)
{
    return memset(reserve(plan, size), 0, size);
}

static struct buffer *add_buffer(struct plan *plan, size_t size)
{
    if (plan->buffer_count == MAX_BUFFERS)
        errx(EXIT_FAILURE, "%s: more than %d buffers", plan->program, MAX_BUFFERS);
    struct buffer *buffer = &plan->buffers[plan->buffer_count++];
    *buffer = (struct buffer){.size = size};
    return buffer;
}

static struct buffer *find_buffer(struct plan *plan, const void *data)
{
    for (size_t i = 0; i < plan->buffer_count; i++) {
        if (plan->buffers[i].initial == data || plan->buffers[i].expected == data)
            return &plan->buffers[i];
    }
    errx(EXIT_FAILURE, "%s: an argument is not a buffer of the plan", plan->program);
}

void *plan_input(struct plan *plan, size_t size)
{
    struct buffer *buffer = add_buffer(plan, size);
    buffer->initial = plan_allocate(plan, size);
    return buffer->initial;
}

static void *add_output(struct plan *plan, size_t size, enum element element, struct tolerance tolerance)
{
    struct buffer *buffer = add_buffer(plan, size);
    buffer->expected = plan_allocate(plan, size);
    buffer->result = reserve(plan, size + GUARD_BYTES);
    buffer->element = element;
    buffer->tolerance = tolerance;
    return buffer->expected;
}

uint8_t *expect_bytes_within(struct plan *plan, size_t count, int steps)
{
    return add_output(plan, count, ELEMENT_BYTE, (struct tolerance){.absolute = steps});
}

uint8_t *expect_bytes(struct plan *plan, size_t count)
{
    return expect_bytes_within(plan, count, 0);
}

uint32_t *expect_words(struct plan *plan, size_t count)
{
    return add_output(plan, count * sizeof(uint32_t), ELEMENT_WORD, (struct tolerance){0});
}

float *expect_floats(struct plan *plan, size_t count, struct tolerance tolerance)
{
    return add_output(plan, count * sizeof(float), ELEMENT_FLOAT, tolerance);
}

double *expect_doubles(struct plan *plan, size_t count, struct tolerance tolerance)
{
    return add_output(plan, count * sizeof(double), ELEMENT_DOUBLE, tolerance);
}

void *plan_initial(struct plan *plan, const void *expected)
{
    struct buffer *buffer = find_buffer(plan, expected);
    buffer->initial = plan_allocate(plan, buffer->size);
    return buffer->initial;
}

struct tolerance roundings(double count)
{
    // The usual bound n u / (1 - n u), with one more rounding for storing the reference as a float.
    double error = (count + 1) * FLT_EPSILON / 2;
    return (struct tolerance){.relative = error / (1 - error)};
}

uint32_t random_word(struct plan *plan)
{
    // Knuth's 64-bit linear congruential generator, of which only the high half is good.
    plan->random_state = plan->random_state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(plan->random_state >> 32);
}

float random_float(struct plan *plan, float low, float high)
{
    return low + (high - low) * ((float)(random_word(plan) >> 8) * 0x1p-24f);
}

float *random_floats(struct plan *plan, size_t count, float low, float high)
{
    float *values = plan_input(plan, count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = random_float(plan, low, high);
    return values;
}

void *random_bytes(struct plan *plan, size_t size)
{
    uint8_t *bytes = plan_input(plan, size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(random_word(plan) >> 24);
    return bytes;
}

struct argument buffer_argument(struct plan *plan, const void *data)
{
    return (struct argument){ARGUMENT_BUFFER, .value.buffer = find_buffer(plan, data)};
}

struct argument image_argument(struct plan *plan, const void *data, struct image image)
{
    find_buffer(plan, data)->image = image;
    return buffer_argument(plan, data);
}

struct argument scratch_argument(struct plan *plan, size_t size)
{
    return (struct argument){ARGUMENT_BUFFER, .value.buffer = add_buffer(plan, size)};
}

struct argument local_argument(size_t size)
{
    return (struct argument){ARGUMENT_LOCAL, size};
}

struct argument int_argument(int32_t value)
{
    return (struct argument){ARGUMENT_VALUE, sizeof value, .value.as_int = value};
}

struct argument float_argument(float value)
{
    return (struct argument){ARGUMENT_VALUE, sizeof value, .value.as_float = value};
}

struct argument double_argument(double value)
{
    return (struct argument){ARGUMENT_VALUE, sizeof value, .value.as_double = value};
}

void plan_launch(struct plan *plan, struct launch launch)
{
    if (plan->launch_count == MAX_LAUNCHES)
        errx(EXIT_FAILURE, "%s: more than %d launches", plan->program, MAX_LAUNCHES);
    for (int i = 0; i < 3 && launch.local[i]; i++)
        launch.global[i] = round_up(launch.global[i], launch.local[i]);
    plan->launches[plan->launch_count++] = launch;
}
