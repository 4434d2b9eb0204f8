// Answers to the clGet...Info calls.
#pragma once

#include "api/require.h"

struct info_reply {
    size_t capacity;
    void *value;
    size_t *size;
};

// In a function whose last three parameters have their usual names.
#define INFO_REPLY (&(struct info_reply){param_value_size, param_value, param_value_size_ret})

// Each returns the call's result.
cl_int reply_bytes(const struct info_reply *reply, const void *data, size_t size);
cl_int reply_string(const struct info_reply *reply, const char *text);
// Only checks the capacity and stores the size; on success the caller fills reply->value unless it is NULL.
cl_int reply_size(const struct info_reply *reply, size_t size);
cl_int reply_unknown(cl_uint name);

// Rows of a table: cases of a switch on the query's name, in a function with the parameter `reply`.
// NOLINTBEGIN(bugprone-branch-clone): rows may well give the same answer.
#define INFO_VALUE(name, type, ...)                                                                          \
    case name:                                                                                               \
        return reply_bytes(reply, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))
#define INFO_STRING(name, text)                                                                              \
    case name:                                                                                               \
        return reply_string(reply, text)
#define INFO_BYTES(name, data, size)                                                                         \
    case name:                                                                                               \
        return reply_bytes(reply, data, size)
// NOLINTEND(bugprone-branch-clone)
