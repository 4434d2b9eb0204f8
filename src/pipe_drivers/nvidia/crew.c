// Starting a thread takes as long as copying a megabyte, so helpers are kept, asleep. A job is only offered
// to them: its owner starts at once, and never waits for one that has not begun.

#include "pipe_drivers/nvidia/crew.h"

#include "util/clock.h"
#include "util/thread.h"

#include <pthread.h>
#include <stdatomic.h>

// A helper is then within one piece of its end, unless the GPU holds it up.
#define SPIN_NANOSECONDS 200000

struct offer {
    struct offer *next;
    void (*work)(void *job);
    void *job;
    size_t places;
    atomic_size_t at_work;
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t offered, left;
    struct offer *offers;
    size_t size;
} crew = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER};

static void *help(void *unused)
{
    pthread_setname_np(pthread_self(), "alsike-copier");
    pthread_mutex_lock(&crew.lock);
    for (;;) {
        struct offer *offer = crew.offers;
        while (offer && !offer->places)
            offer = offer->next;
        if (!offer) {
            pthread_cond_wait(&crew.offered, &crew.lock);
            continue;
        }
        offer->places--;
        offer->at_work++;
        pthread_mutex_unlock(&crew.lock);
        offer->work(offer->job);
        pthread_mutex_lock(&crew.lock);
        offer->at_work--;
        pthread_cond_broadcast(&crew.left);
    }
    return unused;
}

static void make_offer(struct offer *offer)
{
    size_t places = offer->places;
    pthread_mutex_lock(&crew.lock);
    while (crew.size < places && als_start_thread(help, NULL))
        crew.size++;
    offer->next = crew.offers;
    crew.offers = offer;
    pthread_mutex_unlock(&crew.lock);
    for (size_t i = 0; i < places; i++)
        pthread_cond_signal(&crew.offered);
}

static void withdraw(struct offer *offer)
{
    pthread_mutex_lock(&crew.lock);
    struct offer **link = &crew.offers;
    while (*link != offer)
        link = &(*link)->next;
    *link = offer->next;
    pthread_mutex_unlock(&crew.lock);

    for (uint64_t start = als_nanoseconds(); als_nanoseconds() - start < SPIN_NANOSECONDS;)
        if (!offer->at_work)
            return;
    pthread_mutex_lock(&crew.lock);
    while (offer->at_work)
        pthread_cond_wait(&crew.left, &crew.lock);
    pthread_mutex_unlock(&crew.lock);
}

void work_with_crew(void (*work)(void *job), void *job, size_t helpers)
{
    struct offer offer = {.work = work, .job = job, .places = helpers};
    if (helpers)
        make_offer(&offer);
    work(job);
    if (helpers)
        withdraw(&offer);
}
