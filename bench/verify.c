#include "verify.h"

#include "shares.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

// A reference may leave a few results open. Past this share it is the reference that is broken.
static const double most_left_open = 0.02;

static const size_t element_sizes[] = {
    [ELEMENT_BYTE] = sizeof(uint8_t),
    [ELEMENT_WORD] = sizeof(uint32_t),
    [ELEMENT_FLOAT] = sizeof(float),
    [ELEMENT_DOUBLE] = sizeof(double),
};

static double element_at(enum element element, const void *data, size_t index)
{
    switch (element) {
    case ELEMENT_BYTE:
        return ((const uint8_t *)data)[index];
    case ELEMENT_WORD:
        return ((const uint32_t *)data)[index];
    case ELEMENT_FLOAT:
        return ((const float *)data)[index];
    case ELEMENT_DOUBLE:
        break;
    }
    return ((const double *)data)[index];
}

static bool guard_is_whole(const struct buffer *buffer)
{
    const uint8_t *guard = (const uint8_t *)buffer->result + buffer->size;
    for (size_t i = 0; i < GUARD_BYTES; i++) {
        if (guard[i] != POISON)
            return false;
    }
    return true;
}

struct tally {
    size_t wrong, first_wrong, left_open;
};

static struct tally tally_share(const struct buffer *buffer, const struct share *share)
{
    struct tally tally = {0};
    for (size_t i = share->first; i < share->end; i++) {
        double expected = element_at(buffer->element, buffer->expected, i);
        double error = fabs(element_at(buffer->element, buffer->result, i) - expected);
        bool close = error <= buffer->tolerance.absolute + buffer->tolerance.relative * fabs(expected);
        if (!isfinite(expected))
            tally.left_open++;
        else if (!close && tally.wrong++ == 0)
            tally.first_wrong = i;
    }
    return tally;
}

static bool verify_buffer(const struct plan *plan, const struct buffer *buffer, char *message,
                          size_t message_size)
{
    size_t count = buffer->size / element_sizes[buffer->element];
    struct tally *tallies =
        mmap(NULL, MAX_SHARES * sizeof *tallies, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (tallies == MAP_FAILED)
        err(EXIT_FAILURE, "cannot reserve shared memory");
    struct share share = begin_shares(plan, count);
    tallies[share.number] = tally_share(buffer, &share);
    end_shares(&share);
    size_t wrong = 0, first_wrong = 0, left_open = 0;
    for (const struct tally *tally = tallies; tally < tallies + MAX_SHARES; tally++) {
        first_wrong = wrong ? first_wrong : tally->first_wrong;
        wrong += tally->wrong;
        left_open += tally->left_open;
    }
    munmap(tallies, MAX_SHARES * sizeof *tallies);

    if (wrong) {
        int digits = buffer->element == ELEMENT_DOUBLE ? 17 : 10;
        snprintf(message, message_size, "%zu of %zu results are wrong; number %zu is %.*g, not %.*g", wrong,
                 count, first_wrong, digits, element_at(buffer->element, buffer->result, first_wrong), digits,
                 element_at(buffer->element, buffer->expected, first_wrong));
    } else if (!guard_is_whole(buffer)) {
        snprintf(message, message_size, "memory after the last of %zu results was overwritten", count);
    } else if ((double)left_open > most_left_open * (double)count) {
        snprintf(message, message_size, "the reference gives no value for %zu of %zu results", left_open,
                 count);
    } else {
        return true;
    }
    return false;
}

bool verify(const struct plan *plan, char *message, size_t message_size)
{
    for (size_t i = 0; i < plan->buffer_count; i++) {
        if (plan->buffers[i].expected && !verify_buffer(plan, &plan->buffers[i], message, message_size))
            return false;
    }
    return true;
}
