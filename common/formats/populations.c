#include "formats/populations.h"

#include <math.h>
#include <stdlib.h>

#include "base/table.h"
#include "formats/samples.h"

/* Where a table has its samples, and what it says of them. */
struct sample_table {
    struct table table;
    const struct names *samples;
    const char *headings; /* that the second column may have */
    size_t sample, value;
};

static bool is_header(const struct table *table, const void *context)
{
    const struct sample_table *rows = context;
    return names_find(rows->samples, table->fields[0]) < 0 &&
           (sample_column(table) >= 0 || table_find(table, rows->headings) >= 0);
}

/* Close the table even if opening fails. */
static int open_rows(struct sample_table *rows, const char *path, const struct names *samples,
                     const char *headings)
{
    *rows = (struct sample_table){.samples = samples, .headings = headings, .value = 1};
    int got = sample_table_open(&rows->table, path, samples);
    if (got == 0) got = table_seek_header(&rows->table, is_header, rows);
    if (got <= 0) return got;
    int sample = sample_column(&rows->table), value = table_find(&rows->table, headings);
    if (sample < 0) sample = value == 0;
    rows->sample = (size_t)sample;
    rows->value = (size_t)(value < 0 ? sample + 1 : value);
    return 0;
}

static int enrol(struct populations *populations, const struct sample_table *rows,
                 const char *population, size_t *strangers)
{
    const struct table *table = &rows->table;
    if (!population && rows->value < table->count) population = table->fields[rows->value];
    if (rows->sample >= table->count || !population || !*population)
        return table_fail(table, "a row needs a sample and its population");
    const char *name = table->fields[rows->sample];
    int sample = names_find(rows->samples, name);
    *strangers += sample < 0;
    if (sample < 0) return 0;
    uint32_t index = population_number(populations, population);
    if (index == NO_INDEX) {
        if (populations->names.count == MOST_POPULATIONS)
            return table_fail(table, "over %d populations", MOST_POPULATIONS);
        index = (uint32_t)populations->names.count;
        strings_add(&populations->names, population);
    }
    uint32_t *known = &populations->of_sample[sample];
    if (*known != NO_INDEX && *known != index)
        return table_fail(table, "%s is in both %s and %s", name, populations->names.items[*known],
                          population);
    *known = index;
    return 0;
}

int populations_read(struct populations *populations, const char *path, const char *population,
                     const struct names *samples, size_t *strangers)
{
    if (!populations->of_sample) {
        populations->of_sample = NEW(uint32_t, samples->list.count);
        for (size_t s = 0; s < samples->list.count; s++) populations->of_sample[s] = NO_INDEX;
    }
    struct sample_table rows;
    size_t count = 0, before = *strangers;
    int got = open_rows(&rows, path, samples, "population|pop|population code|population_id|group");
    for (; got >= 0 && (got = table_next(&rows.table)) > 0; count++)
        got = enrol(populations, &rows, population, strangers);
    if (got == 0 && *strangers - before == count)
        got = fail("%s names no sample of the stream", rows.table.name);
    table_close(&rows.table);
    return got;
}

static int read_age(double *ages, const struct sample_table *rows, const struct names *chosen)
{
    const struct table *table = &rows->table;
    double age;
    if (table_real(table, rows->value, "age", &age) < 0) return -1;
    if (age < 0 || age > 1e7)
        return table_fail(table, "an age of %g generations is out of range", age);
    int sample = rows->sample < table->count ? names_find(chosen, table->fields[rows->sample]) : -1;
    if (sample < 0) return 0;
    if (!isnan(ages[sample]) && ages[sample] != age)
        return table_fail(table, "%s has two ages", table->fields[rows->sample]);
    ages[sample] = age;
    return 0;
}

double *sample_ages_read(const char *path, const struct names *samples, const struct names *all)
{
    size_t count = samples->list.count, known = 0;
    double *ages = NEW(double, count);
    for (size_t s = 0; s < count; s++) ages[s] = NAN;
    struct sample_table rows;
    int got = open_rows(&rows, path, all, "generations|generation|age|sample_age|time");
    if (got == 0 && rows.table.count &&
        table_find(&rows.table, "years|year|age_years|years_bp|ybp|bp") == (int)rows.value)
        got = table_fail(&rows.table,
                         "ages must be in generations: divide years by the generation time");
    while (got >= 0 && (got = table_next(&rows.table)) > 0) {
        known +=
            rows.sample < rows.table.count && names_find(all, rows.table.fields[rows.sample]) >= 0;
        got = read_age(ages, &rows, samples);
    }
    if (got == 0 && !known) got = fail("%s names no sample of the VCF", rows.table.name);
    table_close(&rows.table);
    for (size_t s = 0; s < count; s++) ages[s] = isnan(ages[s]) ? 0 : ages[s];
    if (got == 0) return ages;
    free(ages);
    return NULL;
}
