#include "pipe_drivers/mesa/transfer.h"

#include "pipe_drivers/arithmetic.h"
#include "pipe_drivers/mesa/engine.h"

#include <stdlib.h>
#include <string.h>

enum {
    STAGING_ALIGNMENT = 256, // no two transfers share a line of the device's cache
    MAX_SEED_BYTES = 64 << 10,
};

void staging_empty(struct staging *staging)
{
    for (size_t i = 0; i < staging->read_count; i++) {
        const struct staged_read *read = &staging->reads[i];
        memcpy(read->destination, staging->memory + read->offset, read->size);
    }
    staging->read_count = 0;
    staging->used = 0;
}

static bool reserve(struct engine *engine, size_t size, size_t *offset)
{
    struct staging *staging = &engine->staging;
    if ((size > STAGING_BYTES - staging->used || staging->read_count == MAX_STAGED_READS) &&
        !engine_drain(engine))
        return false;
    *offset = staging->used;
    staging->used += round_up(size, STAGING_ALIGNMENT);
    return true;
}

bool staging_write(struct engine *engine, struct pipe_resource *buffer, size_t offset, const void *source,
                   size_t size)
{
    for (size_t done = 0, part, staged; done < size; done += part) {
        part = smaller(size - done, STAGING_BYTES);
        if (!reserve(engine, part, &staged))
            return false;
        memcpy(engine->staging.memory + staged, (const char *)source + done, part);
        engine->module->copy(engine->device, buffer, offset + done, engine->staging.buffer, staged, part);
    }
    return true;
}

static bool staging_read(struct engine *engine, char *destination, struct pipe_resource *buffer,
                         size_t offset, size_t size)
{
    struct staging *staging = &engine->staging;
    for (size_t done = 0, part, staged; done < size; done += part) {
        part = smaller(size - done, STAGING_BYTES);
        if (!reserve(engine, part, &staged))
            return false;
        engine->module->copy(engine->device, staging->buffer, staged, buffer, offset + done, part);
        staging->reads[staging->read_count++] = (struct staged_read){destination + done, staged, part};
    }
    return true;
}

struct transfer_task {
    struct task task;
    struct transfer_end to;
    struct transfer_end from;
    size_t extent[3];
};

static bool move_row(struct engine *engine, const struct transfer_task *transfer, size_t row, size_t slice)
{
    const struct transfer_end *to = &transfer->to;
    const struct transfer_end *from = &transfer->from;
    size_t to_offset = to->box.offset + (row * to->box.row_pitch) + (slice * to->box.slice_pitch);
    size_t from_offset = from->box.offset + (row * from->box.row_pitch) + (slice * from->box.slice_pitch);
    size_t size = transfer->extent[0];
    if (!to->buffer)
        return staging_read(engine, to->host + to_offset, from->buffer, from_offset, size);
    if (!from->buffer)
        return staging_write(engine, to->buffer, to_offset, from->host + from_offset, size);
    engine->module->copy(engine->device, to->buffer, to_offset, from->buffer, from_offset, size);
    return true;
}

static enum als_pipe_status run_transfer(struct engine *engine, struct task *task, struct als_bytes *log)
{
    (void)log;
    const struct transfer_task *transfer = (struct transfer_task *)task;
    for (size_t slice = 0; transfer->extent[0] && slice < transfer->extent[2]; slice++) {
        for (size_t row = 0; row < transfer->extent[1]; row++) {
            if (!move_row(engine, transfer, row, slice))
                return ALS_PIPE_DEVICE_LOST;
        }
    }
    engine->module->barrier(engine->device);
    return ALS_PIPE_OK;
}

struct task *transfer_task_create(struct transfer_end to, struct transfer_end from, const size_t extent[3])
{
    struct transfer_task *transfer = malloc(sizeof *transfer);
    if (!transfer)
        return NULL;
    *transfer = (struct transfer_task){{.run = run_transfer}, to, from, {extent[0], extent[1], extent[2]}};
    // Rows, and then slices, that follow one another at both ends become one row.
    size_t *size = transfer->extent;
    if (to.box.row_pitch == size[0] && from.box.row_pitch == size[0]) {
        size[0] *= size[1];
        size[1] = 1;
    }
    if (size[1] == 1 && to.box.slice_pitch == size[0] && from.box.slice_pitch == size[0]) {
        size[0] *= size[2];
        size[2] = 1;
    }
    return &transfer->task;
}

struct fill_task {
    struct task task;
    struct pipe_resource *buffer;
    size_t offset;
    size_t size;
    size_t pattern_size;
    char pattern[];
};

// Gallium's clear_buffer stops at 16-byte patterns. This writes a seed, and doubles it on the device.
static enum als_pipe_status run_fill(struct engine *engine, struct task *task, struct als_bytes *log)
{
    (void)log;
    const struct fill_task *fill = (struct fill_task *)task;
    size_t done = smaller(fill->size, MAX_SEED_BYTES / fill->pattern_size * fill->pattern_size);
    size_t staged;
    if (!done)
        return ALS_PIPE_OK;
    if (!reserve(engine, done, &staged))
        return ALS_PIPE_DEVICE_LOST;
    for (size_t i = 0; i < done; i += fill->pattern_size)
        memcpy(engine->staging.memory + staged + i, fill->pattern, fill->pattern_size);
    engine->module->copy(engine->device, fill->buffer, fill->offset, engine->staging.buffer, staged, done);
    engine->module->barrier(engine->device);
    for (size_t part; done < fill->size; done += part) {
        part = smaller(done, fill->size - done);
        engine->module->copy(engine->device, fill->buffer, fill->offset + done, fill->buffer, fill->offset,
                             part);
        engine->module->barrier(engine->device);
    }
    return ALS_PIPE_OK;
}

struct task *fill_task_create(struct pipe_resource *buffer, size_t offset, size_t size, const void *pattern,
                              size_t pattern_size)
{
    struct fill_task *fill = malloc(sizeof *fill + pattern_size);
    if (!fill)
        return NULL;
    *fill = (struct fill_task){{.run = run_fill}, buffer, offset, size, pattern_size};
    memcpy(fill->pattern, pattern, pattern_size);
    return &fill->task;
}
