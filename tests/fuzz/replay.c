// Runs a fuzz target without libFuzzer: on its seeds, and on changes to them that are the same in every run.
// Given a folder, it writes the seeds there instead.
#include "harness/cmocka_includes.h"
#include "target.h"

#define CHANGES_PER_SEED 2000

// From an allocation of the exact size, so that AddressSanitizer sees a read past its end.
static void run_input(const struct als_bytes *input)
{
    uint8_t *copy = malloc(input->size ? input->size : 1);
    assert_true(copy);
    LLVMFuzzerTestOneInput(memcpy(copy, als_bytes_text(input), input->size), input->size);
    free(copy);
}

static void accepts_every_seed(void **state)
{
    (void)state;
    struct als_bytes seed = {0};
    size_t count = 0;
    for (; make_seed(count, &seed); count++) {
        size_t before = accepted_inputs;
        run_input(&seed);
        assert_true(accepted_inputs > before);
        als_bytes_free(&seed);
    }
    assert_true(count > 0);
}

static void change(struct als_bytes *input, unsigned *state)
{
    static const char telling[] = "\0\1\2\4\10\177\200\377 \"'\\%-";
    size_t at = (size_t)rand_r(state) % input->size, other = (size_t)rand_r(state) % input->size;
    switch (rand_r(state) % 5) {
    case 0:
        input->data[at] = (char)(input->data[at] ^ 1 << rand_r(state) % 8);
        break;
    case 1:
        input->data[at] = telling[other % sizeof telling];
        break;
    case 2:
        // The low byte of a number.
        input->data[at & ~(size_t)3] = (char)rand_r(state);
        break;
    case 3:
        memmove(input->data + at, input->data + other, (input->size - (at > other ? at : other)) % 24);
        break;
    default:
        input->size = at + 1;
    }
}

static void bears_changed_seeds(void **state)
{
    (void)state;
    size_t before = accepted_inputs;
    unsigned chance = 1;
    struct als_bytes seed = {0};
    for (size_t index = 0; make_seed(index, &seed); index++) {
        for (int round = 0; round < CHANGES_PER_SEED; round++) {
            struct als_bytes input = {0};
            als_bytes_append(&input, seed.data, seed.size);
            for (int changes = 0; changes <= round % 3; changes++)
                change(&input, &chance);
            run_input(&input);
            als_bytes_free(&input);
        }
        als_bytes_free(&seed);
    }
    // Otherwise no change got past the first check.
    assert_true(accepted_inputs - before > CHANGES_PER_SEED / 100);
}

static void write_seeds(const char *folder)
{
    struct als_bytes seed = {0};
    for (size_t index = 0; make_seed(index, &seed); index++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/seed-%zu", folder, index);
        FILE *file = fopen(path, "w");
        EXPECT(file && fwrite(seed.data, 1, seed.size, file) == seed.size && fclose(file) == 0);
        als_bytes_free(&seed);
    }
}

int main(int count, char **arguments)
{
    if (count == 2) {
        write_seeds(arguments[1]);
        return EXIT_SUCCESS;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(accepts_every_seed),
                                       cmocka_unit_test(bears_changed_seeds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
