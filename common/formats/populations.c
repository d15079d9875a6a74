#include "formats/populations.h"

#include <string.h>
#include <strings.h>

#include "formats/sample_rows.h"

/* PLINK's cluster files (family, sample) and EIGENSTRAT's (sample, sex) have the population third.
 * Yields whether every row of the preview is of one of these kinds, or -1. */
static int has_population_third(struct table *table)
{
    struct table_place start = table_place(table);
    size_t rows = 0, alike = 0;
    int got;
    for (; (got = table_peek(table)) > 0; rows++) {
        if (table->count != 3) continue;
        const char *second = table->fields[1];
        alike +=
            !strcmp(second, table->fields[0]) || (strlen(second) == 1 && strchr("MFU", *second));
    }
    table_go_back(table, start);
    return got < 0 ? -1 : rows && alike == rows;
}

static int add_population(struct strings *names, const struct table *table, const char *population)
{
    if (names->count == MOST_POPULATIONS)
        return table_fail(table, "over %d populations", MOST_POPULATIONS);
    for (size_t i = 0; i < names->count; i++)
        if (!strcasecmp(names->items[i], population))
            report_warning("%s: %.80s and %.80s are taken for two populations", table->name,
                           names->items[i], population);
    strings_add(names, population);
    return 0;
}

static int enrol(struct populations *populations, struct sample_rows *rows, const char *population,
                 size_t *strangers)
{
    const struct table *table = &rows->table;
    if (!population && rows->value < table->count) population = table->fields[rows->value];
    if (rows->sample >= table->count || !population || !*population)
        return table_fail(table, "a row needs a sample and its population");
    const char *name = table->fields[rows->sample];
    int sample = sample_rows_find(rows);
    *strangers += sample < 0;
    if (sample < 0) return 0;
    uint32_t index = population_number(populations, population);
    if (index == NO_INDEX) {
        index = (uint32_t)populations->names.count;
        if (add_population(&populations->names, table, population) < 0) return -1;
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
    struct sample_rows rows;
    size_t count = 0, before = *strangers;
    int got = sample_rows_open(&rows, path, samples,
                               "population|pop|population code|population_id|group");
    if (got == 0 && !population && !rows.headed && (got = has_population_third(&rows.table)) > 0)
        got = fail("%s has sexes or samples in its second column: add a header with \"sample\" and "
                   "\"population\" above the columns that you mean",
                   rows.table.name);
    for (; got >= 0 && (got = table_next(&rows.table)) > 0; count++)
        got = enrol(populations, &rows, population, strangers);
    if (got == 0 && *strangers - before == count)
        got = fail("%s names no sample of the stream", rows.table.name);
    const char *unlisted = NULL;
    for (size_t s = samples->list.count; s--;)
        if (populations->of_sample[s] == NO_INDEX) unlisted = samples->list.items[s];
    if (got == 0 && !population) sample_rows_warn(&rows, unlisted, "get no population");
    sample_rows_close(&rows);
    return got;
}
