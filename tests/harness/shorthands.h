// Shorthands for tests that call the API themselves: queries, creation, and waiting.
#pragma once

#include "harness/harness.h"

#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

// The answer to a query, which must be of exactly the type's size.
#define QUERY(function, object, name, type)                                                                  \
    __extension__({                                                                                          \
        type answer;                                                                                         \
        size_t answer_size;                                                                                  \
        assert_cl_success(function(object, name, sizeof answer, &answer, &answer_size));                     \
        assert_int_equal(answer_size, sizeof answer);                                                        \
        answer;                                                                                              \
    })

// For a call that ends with `&status`: its result, which must be there; or the error that it must give.
#define MADE(call)                                                                                           \
    __extension__({                                                                                          \
        cl_int status = 1;                                                                                   \
        void *made = call;                                                                                   \
        assert_cl_success(status);                                                                           \
        assert_non_null(made);                                                                               \
        made;                                                                                                \
    })

#define assert_refused(call, expected)                                                                       \
    do {                                                                                                     \
        cl_int status = 1;                                                                                   \
        assert_null(call);                                                                                   \
        assert_cl_error(status, expected);                                                                   \
    } while (0)

// Waits for what another thread is to do, without any call that would help it.
#define assert_eventually(condition)                                                                         \
    do {                                                                                                     \
        for (int tries = 0; !(condition) && tries < 60000; tries++)                                          \
            usleep(1000);                                                                                    \
        assert_true(condition);                                                                              \
    } while (0)

static inline cl_int status_of(cl_event event)
{
    return QUERY(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, cl_int);
}
