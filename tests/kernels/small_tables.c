// Constant tables of around the sizes that the CPU's vectorizer keeps in registers.
#include "harness/harness.h"

#include "util/bytes.h"

enum {
    ITEMS = 2048,
    NO_VALUE = 1000,
};

static unsigned entry_of(unsigned index)
{
    return ((index * 89) + 17) % 251;
}

// A table of each length is read by all work-items, and then by those whose index is inside it.
static void check(struct harness *cl, const char *type, unsigned size, const char *opening,
                  const char *member)
{
    static const unsigned lengths[] = {13,  32,  38,  64,  75,   96,   104, 128,
                                       132, 200, 256, 388, 1000, 1024, 1028}; // in bytes
    const size_t count = sizeof lengths / sizeof lengths[0];
    struct als_bytes source = {0};
    als_bytes_printf(&source, "typedef struct { uchar tag; ushort value; } padded;\n");
    for (size_t table = 0; table < count; table++) {
        als_bytes_printf(&source, "constant %s t%zu[] = {", type, table);
        for (unsigned i = 0; i < lengths[table] / size; i++)
            als_bytes_printf(&source, "%s%u%s, ", opening, entry_of(i), *opening ? "}" : "");
        als_bytes_printf(&source, "};\n");
    }
    als_bytes_printf(&source, "#define LENGTH(t) (sizeof t / sizeof t[0])\n"
                              "kernel void k(global uint *out) {\n"
                              "    out += get_global_id(0);\n"
                              "    uint i = *out;\n");
    for (size_t table = 0; table < count; table++)
        als_bytes_printf(&source,
                         "    out[%zu] = t%zu[i %% LENGTH(t%zu)]%s + (i < LENGTH(t%zu) ? t%zu[i]%s : %d);\n",
                         table * ITEMS, table, table, member, table, table, member, NO_VALUE);
    als_bytes_printf(&source, "}\n");
    cl_kernel kernel = harness_kernel(cl, harness_build(cl, als_bytes_text(&source), ""), "k");
    als_bytes_free(&source);

    cl_uint *out = harness_allocate(cl, count * ITEMS * sizeof *out);
    for (unsigned item = 0; item < ITEMS; item++)
        out[item] = item * 37 % ITEMS;
    harness_launch_on(cl, kernel, out, count * ITEMS * sizeof *out, ITEMS, 0);
    for (size_t table = 0; table < count; table++) {
        unsigned length = lengths[table] / size;
        for (unsigned item = 0; item < ITEMS; item++) {
            unsigned i = item * 37 % ITEMS;
            assert_int_equal(out[(table * ITEMS) + item],
                             entry_of(i % length) + (i < length ? entry_of(i) : NO_VALUE));
        }
    }
}

static void of_each_size_of_element(void **state)
{
    check(*state, "uchar", 1, "", "");
    check(*state, "short", 2, "", "");
    check(*state, "float", 4, "", "");
}

static void of_structures_with_padding(void **state)
{
    check(*state, "padded", 4, "{7, ", ".value");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(of_each_size_of_element),
        cmocka_unit_test(of_structures_with_padding),
    };
    return harness_run(tests);
}
