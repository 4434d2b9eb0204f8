// What every OpenCL object starts with. Objects live in pools that are never given back, so any pointer can
// be tested for being a live handle, and the ICD loader can still dispatch on one that was released.
#pragma once

#include <CL/cl_icd.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum object_kind {
    OBJECT_FREE,
    OBJECT_PLATFORM,
    OBJECT_DEVICE,
    OBJECT_CONTEXT,
    OBJECT_QUEUE,
    OBJECT_EVENT,
    OBJECT_MEMORY,
    OBJECT_SAMPLER,
    OBJECT_PROGRAM,
    OBJECT_KERNEL,
    OBJECT_KIND_COUNT,
};

struct object {
    const cl_icd_dispatch *dispatch; // first, as cl_khr_icd demands
    _Atomic(enum object_kind) kind;
    atomic_uint references; // the library's, and the application's too
    atomic_uint application_references;
    void (*destroy)(void *object); // frees what the object owns, but not the object
    struct object *next_free;
};

// The API layer's table.
extern const cl_icd_dispatch icd_dispatch;

// Returns a zeroed object with one reference, the application's, or NULL. All objects of a kind have one
// size.
void *object_create(enum object_kind kind, size_t size, void (*destroy)(void *object));
// Safe on any pointer.
bool object_is(const void *handle, enum object_kind kind);

// For object_release.
void object_destroy(struct object *head);

// The library's own references. Both accept NULL.
static inline void *object_retain(void *object)
{
    if (object)
        atomic_fetch_add_explicit(&((struct object *)object)->references, 1, memory_order_relaxed);
    return object;
}

// The last release may call the application's destructor callbacks, so hold no lock.
static inline void object_release(void *object)
{
    if (object && atomic_fetch_sub(&((struct object *)object)->references, 1) == 1)
        object_destroy(object);
}

// The application's references. A release fails if it holds none.
void handle_retain(void *object);
bool handle_release(void *object);
// Makes the one reference of a new object the library's, for the application will never see it.
void handle_disown(void *object);
cl_uint handle_references(const void *object);

static inline bool is_device(const void *handle)
{
    return object_is(handle, OBJECT_DEVICE);
}

static inline bool is_context(const void *handle)
{
    return object_is(handle, OBJECT_CONTEXT);
}

static inline bool is_queue(const void *handle)
{
    return object_is(handle, OBJECT_QUEUE);
}

static inline bool is_event(const void *handle)
{
    return object_is(handle, OBJECT_EVENT);
}

static inline bool is_memory(const void *handle)
{
    return object_is(handle, OBJECT_MEMORY);
}

static inline bool is_sampler(const void *handle)
{
    return object_is(handle, OBJECT_SAMPLER);
}

static inline bool is_program(const void *handle)
{
    return object_is(handle, OBJECT_PROGRAM);
}

static inline bool is_kernel(const void *handle)
{
    return object_is(handle, OBJECT_KERNEL);
}
