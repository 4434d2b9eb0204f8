// The host's printf formatter, on records that no well-behaved kernel would write.
#include "state_tracker/printf_format.h"

#include "alsike/compiler/printf_buffer.h"
#include "harness/cmocka_includes.h"
#include "util/bytes.h"

#include <stdlib.h>
#include <string.h>

static void add_item(struct als_bytes *record, struct als_printf_item head, const void *elements)
{
    als_bytes_append(record, &head, sizeof head);
    als_bytes_append(record, elements, head.element_bytes * head.element_count);
    als_bytes_append(record, "\0\0\0", -record->size % ALS_PRINTF_ALIGNMENT);
    uint32_t size = (uint32_t)record->size;
    memcpy(record->data, &size, sizeof size);
}

static void add_string(struct als_bytes *record, const char *text)
{
    add_item(record, (struct als_printf_item){ALS_PRINTF_STRING, 1, (uint32_t)strlen(text)}, text);
}

static void add_integer(struct als_bytes *record, int32_t value)
{
    add_item(record, (struct als_printf_item){ALS_PRINTF_INTEGER, sizeof value, 1}, &value);
}

static struct als_bytes start_record(const char *format)
{
    struct als_bytes record = {0};
    als_bytes_extend(&record, sizeof(uint32_t));
    add_string(&record, format);
    return record;
}

// The exact copy lets the sanitizers see any read past the end.
static char *printed(const void *records, size_t size)
{
    void *copy = malloc(size + !size);
    char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    assert_non_null(stream);
    print_printf_records(stream, memcpy(copy, records, size), size);
    fclose(stream);
    free(copy);
    return text;
}

static void assert_prints(const void *records, size_t size, const char *expected)
{
    char *text = printed(records, size);
    assert_string_equal(text, expected);
    free(text);
}

static void formats_with_one_integer(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"%d", "-2"},       {"%u", "4294967294"},
        {"%hhu", "254"},    {"%#hx", "0xfffe"},
        {"%ld", "-2"},      {"%--++  00##5d|", "-2   |"},
        {"%.1f", "-2.0"},   {"100%% %d", "100% -2"},
        {"%d %d", "-2 %d"}, {"%n %d", "%n -2"},
        {"%*d", "%*d"},     {"%1$d", "%1$d"},
        {"%s", "%s"},       {"%Lf", "%Lf"},
        {"end %", "end %"}, {"%.", "%."},
        {"%v", "%v"},
    };
    for (size_t index = 0; index < sizeof cases / sizeof cases[0]; index++) {
        struct als_bytes record = start_record(cases[index][0]);
        add_integer(&record, -2);
        assert_prints(record.data, record.size, cases[index][1]);
        als_bytes_free(&record);
    }
}

static void converts_halves(void **state)
{
    (void)state;
    static const uint16_t halves[] = {0x3c00, 0xc100, 0x7bff, 0x0001, 0x0400, 0x8000, 0xfc00, 0x7e00};
    struct als_bytes record = start_record("%v8hg");
    add_item(&record, (struct als_printf_item){ALS_PRINTF_FLOAT, 2, 8}, halves);
    assert_prints(record.data, record.size, "1,-2.5,65504,5.96046e-08,6.10352e-05,-0,-inf,nan");
    als_bytes_free(&record);
}

static void bounds_a_huge_width(void **state)
{
    (void)state;
    struct als_bytes record = start_record("%99999999999999999999d");
    add_integer(&record, 7);
    char *text = printed(record.data, record.size);
    assert_int_equal(strlen(text), 65535);
    assert_int_equal(text[65534], '7');
    free(text);
    als_bytes_free(&record);
}

static void prints_only_whole_records(void **state)
{
    (void)state;
    struct als_bytes record = start_record("%s=%d;");
    add_string(&record, "seven");
    add_integer(&record, 7);
    struct als_bytes two = {0};
    als_bytes_append(&two, record.data, record.size);
    als_bytes_append(&two, record.data, record.size);
    for (size_t size = 0; size < two.size; size++)
        assert_prints(two.data, size, size < record.size ? "" : "seven=7;");
    assert_prints(two.data, two.size, "seven=7;seven=7;");

    // Whatever happens to any one byte of the second record, the first is printed.
    for (size_t offset = record.size; offset < two.size; offset++) {
        for (int value = 0; value < 256; value++) {
            char original = two.data[offset];
            two.data[offset] = (char)value;
            char *text = printed(two.data, two.size);
            assert_memory_equal(text, "seven=7;", 8);
            free(text);
            two.data[offset] = original;
        }
    }
    als_bytes_free(&two);
    als_bytes_free(&record);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formats_with_one_integer),
        cmocka_unit_test(converts_halves),
        cmocka_unit_test(bounds_a_huge_width),
        cmocka_unit_test(prints_only_whole_records),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
