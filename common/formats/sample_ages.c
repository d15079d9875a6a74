/* The ages of samples. Most sources give years, which must not pass for generations. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/populations.h"
#include "formats/sample_rows.h"

#define AGE_HEADINGS "generations|generation|age|sample_age|time"
#define GENERATIONS "generations|gens|gen"
#define YEARS "years|year|yrs|yr|bp|ybp|yrbp|calbp|kybp|ya|kya|kyr|ka|bc|bce"

/* Has the text one of these words, as "Age (years)" and "ageYears" have years? */
static bool has_word(const char *text, const char *words)
{
    for (size_t length; *text; text += MAX(length, 1)) {
        const unsigned char *at = (const unsigned char *)text;
        for (length = 0; isalpha(at[length]);)
            if (islower(at[length++]) && isupper(at[length])) break;
        char letters[16], *word = letters;
        snprintf(letters, sizeof letters, "%.*s", (int)MIN(length, sizeof letters), text);
        if (table_find(&(struct table){.fields = &word, .count = 1}, words) == 0) return true;
    }
    return false;
}

/* The first field of the current row that has one of them, or -1. */
static int field_with_word(const struct table *table, const char *words)
{
    for (size_t i = 0; i < table->count; i++)
        if (has_word(table->fields[i], words)) return (int)i;
    return -1;
}

static int refuse_years(const struct table *table)
{
    return table_fail(table, "ages must be in generations: divide years by the generation time, "
                             "and head the column \"generations\"");
}

/* Where the column's heading names no unit: do the titles, the comments, the other headings or a
 * word after the first age speak of years, and none of generations? */
static int expect_no_years(struct sample_rows *rows)
{
    struct table *table = &rows->table;
    struct table_place start = table_place(table);
    int64_t years = 0;
    bool generations = false, data = false;
    int got = 0;
    table_go_back(table, (struct table_place){0});
    table->keep_comments = true;
    while (!data && (got = table_peek(table)) > 0) {
        data = table->line > start.line && table->fields[0][0] != '#' && table_is_like_data(table);
        int field = field_with_word(table, YEARS);
        if (data ? !rows->headed && field == (int)rows->value + 1 : field >= 0) years = table->line;
        generations |= field_with_word(table, GENERATIONS) >= 0 && !data;
    }
    table->keep_comments = false;
    table_go_back(table, start);
    if (got < 0 || !years || generations) return MIN(got, 0);
    table->line = years;
    return refuse_years(table);
}

/* With the header, if there is one, as the current row. */
static int find_ages(struct sample_rows *rows)
{
    struct table *table = &rows->table;
    if (!rows->headed) return expect_no_years(rows);
    int column = table_find(table, "generations|generation");
    if (column < 0) column = field_with_word(table, GENERATIONS);
    if (column >= 0 && (size_t)column != rows->sample) {
        /* Otherwise it is the end of a heading that has blanks, like the file's separator. */
        if ((size_t)column < table->usual.fields) rows->value = (size_t)column;
        return 0;
    }
    if (rows->value < table->count && has_word(table->fields[rows->value], YEARS))
        return refuse_years(table);
    if (expect_no_years(rows) < 0) return -1;
    if (rows->value_named || table->usual.numbers < 2 || table->usual.fields < 3) return 0;
    return table_fail(table, "which column has the ages? Head it \"generations\"");
}

static int read_age(double *ages, struct sample_rows *rows)
{
    const struct table *table = &rows->table;
    double age;
    if (table_real(table, rows->value, "age", &age) < 0) return -1;
    if (age < 0 || age > 1e7)
        return table_fail(table, "an age of %g generations is out of range", age);
    int sample = sample_rows_find(rows);
    if (sample < 0) return 0;
    if (!isnan(ages[sample]) && ages[sample] != age)
        return table_fail(table, "%s has two ages", table->fields[rows->sample]);
    ages[sample] = age;
    return 0;
}

double *sample_ages_read(const char *path, const struct names *samples, const struct names *all)
{
    double *listed = NEW(double, all->list.count), *ages = NEW(double, samples->list.count);
    for (size_t s = 0; s < all->list.count; s++) listed[s] = NAN;
    struct sample_rows rows;
    int got = sample_rows_open(&rows, path, all, AGE_HEADINGS);
    if (got == 0) got = find_ages(&rows);
    while (got >= 0 && (got = table_next(&rows.table)) > 0) got = read_age(listed, &rows);

    bool any = false;
    for (size_t s = 0; s < all->list.count; s++) any |= !isnan(listed[s]);
    if (got == 0 && !any) got = fail("%s names no sample of the VCF", rows.table.name);
    const char *unlisted = NULL;
    for (size_t s = samples->list.count; s--;) {
        double age = listed[names_find(all, samples->list.items[s])];
        if (isnan(age)) unlisted = samples->list.items[s];
        ages[s] = isnan(age) ? 0 : age;
    }
    if (got == 0) sample_rows_warn(&rows, unlisted, "are taken to be of the present");
    sample_rows_close(&rows);
    free(listed);
    if (got == 0) return ages;
    free(ages);
    return NULL;
}
