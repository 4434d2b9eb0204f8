#include "table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    NAME_WIDTH = 28,
    LEAST_WIDTH = 8
};

static int column_width(const struct table *table, size_t column)
{
    int width = (int)strlen(table->titles[column]);
    return width > LEAST_WIDTH ? width : LEAST_WIDTH;
}

static void begin_line(const struct table *table, const char *name)
{
    printf("%s%-*s", table->options->markdown ? "| " : "", NAME_WIDTH, name);
}

static void print_cell(const struct table *table, size_t column, const char *text)
{
    printf("%s%*s", table->options->markdown ? " | " : "  ", column_width(table, column), text);
}

static void print_number(const struct table *table, size_t column, double value, int decimals)
{
    char text[32] = "-";
    if (!isnan(value))
        snprintf(text, sizeof text, "%.*f", decimals, value);
    print_cell(table, column, text);
}

static void print_value(const struct table *table, size_t column, double value)
{
    print_number(table, column, value, column < table->contender_count && value < 1 ? 3 : 2);
}

static void end_line(const struct table *table)
{
    puts(table->options->markdown ? " |" : "");
    fflush(stdout);
}

void table_begin(struct table *table, const struct options *options, const char *title,
                 const char *const *labels, size_t contender_count)
{
    *table = (struct table){.options = options, .contender_count = contender_count};
    for (size_t i = 0; i < contender_count; i++)
        snprintf(table->titles[table->column_count++], sizeof table->titles[0], "%s", labels[i]);
    if (options->mode != MODE_CHECK) {
        for (size_t i = 1; i < contender_count; i++)
            snprintf(table->titles[table->column_count++], sizeof table->titles[0], "vs %s", labels[i]);
        if (contender_count > 2)
            snprintf(table->titles[table->column_count++], sizeof table->titles[0], "vs best");
    }

    begin_line(table, title);
    for (size_t column = 0; column < table->column_count; column++)
        print_cell(table, column, table->titles[column]);
    end_line(table);
    if (options->markdown) {
        begin_line(table, "---");
        for (size_t column = 0; column < table->column_count; column++)
            print_cell(table, column, "---:");
        end_line(table);
    }
}

void table_add(struct table *table, const struct row *row)
{
    static const char *const words[] = {
        [OUTCOME_RIGHT] = "ok", [OUTCOME_WRONG] = "WRONG", [OUTCOME_FAILED] = "FAILED"};
    size_t count = table->contender_count;
    bool all_right = true;
    for (size_t i = 0; i < count; i++)
        all_right &= row->scores[i].outcome == OUTCOME_RIGHT;

    begin_line(table, row->name);
    for (size_t i = 0; i < count; i++) {
        if (row->scores[i].outcome != OUTCOME_RIGHT || table->options->mode == MODE_CHECK)
            print_cell(table, i, words[row->scores[i].outcome]);
        else
            print_value(table, i, row->scores[i].value);
        if (all_right)
            mean_add(&table->means[i], row->scores[i].value);
    }
    for (size_t column = count; column < table->column_count; column++) {
        size_t peer = column - count + 1;
        double ratio = peer < count ? speed_ratio(row, peer, peer) : speed_ratio(row, 1, count - 1);
        print_value(table, column, ratio);
        mean_add(&table->means[column], ratio);
    }
    end_line(table);
    table->row_count++;
}

void table_print_means(const struct table *table)
{
    bool complete = true;
    begin_line(table, "geometric mean");
    for (size_t column = 0; column < table->column_count; column++) {
        print_value(table, column, mean_value(&table->means[column]));
        complete &= table->means[column].count == table->row_count;
    }
    end_line(table);
    if (complete)
        return;

    begin_line(table, "cases in the mean");
    for (size_t column = 0; column < table->column_count; column++)
        print_number(table, column, table->means[column].count, 0);
    end_line(table);
}
