// The callbacks that an application wants called when an object goes.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

// Stored under this type, and cast back to its own for the call.
typedef void destructor_function(void);

struct destructor {
    struct destructor *next;
    destructor_function *function;
    void *user_data;
};

// Newest first, which is the order that they are called in.
typedef _Atomic(struct destructor *) destructor_list;

bool destructors_add(destructor_list *list, destructor_function *function, void *user_data);
// Removes the newest. Only for an object that no other thread can reach.
bool destructors_take(destructor_list *list, struct destructor *destructor);
