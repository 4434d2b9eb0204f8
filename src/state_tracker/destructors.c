#include "state_tracker/destructors.h"

#include <stdlib.h>

bool destructors_add(destructor_list *list, destructor_function *function, void *user_data)
{
    struct destructor *destructor = malloc(sizeof *destructor);
    if (!destructor)
        return false;
    *destructor = (struct destructor){atomic_load(list), function, user_data};
    while (!atomic_compare_exchange_weak(list, &destructor->next, destructor))
        continue;
    return true;
}

bool destructors_take(destructor_list *list, struct destructor *destructor)
{
    struct destructor *newest = atomic_load(list);
    if (!newest)
        return false;
    *destructor = *newest;
    atomic_store(list, newest->next);
    free(newest);
    return true;
}
