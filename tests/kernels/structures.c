// Arrays of structures of each length up to nine, which the CPU's vectorizer reads and writes in whole or in
// part.
#include "harness/harness.h"

#include "util/bytes.h"

enum {
    ITEMS = 256,
    ACTIVE = 203,
    MOST_FIELDS = 9,
};

// Each active work-item turns its structure's fields round by one, and leaves the field `skipped` alone.
static void check(struct harness *cl, const char *type, size_t size, unsigned fields, unsigned skipped)
{
    struct als_bytes source = {0};
    als_bytes_printf(&source,
                     "kernel void k(global %s *p) {\n"
                     "    int i = get_global_id(0);\n"
                     "    if (i >= %d) return;\n"
                     "    p += %u * i;\n",
                     type, ACTIVE, fields);
    for (unsigned field = 0; field < fields; field++)
        als_bytes_printf(&source, "    %s f%u = p[%u];\n", type, field, field);
    for (unsigned field = 0; field < fields; field++) {
        if (field != skipped)
            als_bytes_printf(&source, "    p[%u] = ~f%u;\n", field, (field + 1) % fields);
    }
    als_bytes_printf(&source, "}\n");
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, als_bytes_text(&source), ""), "k");
    als_bytes_free(&source);

    size_t bytes = size * fields * ITEMS;
    unsigned char *data = harness_allocate(cl, bytes);
    unsigned char *expected = harness_allocate(cl, bytes);
    for (size_t i = 0; i < bytes; i++)
        data[i] = i * 89 % 251;
    for (size_t i = 0; i < bytes; i++) {
        size_t within = i % (size * fields);
        bool stays = i >= size * fields * ACTIVE || within / size == skipped;
        expected[i] = stays ? data[i] : ~data[i - within + ((within + size) % (size * fields))];
    }
    harness_launch_on(cl, kernel, data, bytes, ITEMS, 0);
    assert_memory_equal(data, expected, bytes);
}

static void with_every_field_written(void **state)
{
    for (unsigned fields = 2; fields <= MOST_FIELDS; fields++)
        check(*state, "uint", 4, fields, MOST_FIELDS);
    check(*state, "ulong", 8, 5, MOST_FIELDS);
    check(*state, "ulong", 8, 7, MOST_FIELDS);
}

static void with_one_field_left(void **state)
{
    for (unsigned fields = 5; fields <= 7; fields++)
        check(*state, "uint", 4, fields, fields - 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_every_field_written),
        cmocka_unit_test(with_one_field_left),
    };
    return harness_run(tests);
}
