#include "formats/sample_rows.h"

#include <stdlib.h>

#include "formats/samples.h"

static bool is_header(const struct table *table, const void *context)
{
    const struct sample_rows *rows = context;
    return names_find(rows->samples, table->fields[0]) < 0 &&
           (sample_column(table) >= 0 || table_find(table, rows->headings) >= 0);
}

int sample_rows_open(struct sample_rows *rows, const char *path, const struct names *samples,
                     const char *headings)
{
    *rows = (struct sample_rows){.samples = samples, .headings = headings, .value = 1};
    int got = sample_table_open(&rows->table, path, samples);
    if (got == 0) got = table_seek_header(&rows->table, is_header, rows);
    if (got <= 0) return got;
    int sample = sample_column(&rows->table), value = table_find(&rows->table, headings);
    rows->headed = true;
    rows->value_named = value >= 0;
    if (sample < 0) sample = value == 0;
    rows->sample = (size_t)sample;
    rows->value = (size_t)(value < 0 ? sample + 1 : value);
    return 0;
}

void sample_rows_close(struct sample_rows *rows)
{
    table_close(&rows->table);
    free(rows->stranger);
}

int sample_rows_find(struct sample_rows *rows)
{
    const char *name = rows->sample < rows->table.count ? rows->table.fields[rows->sample] : "";
    int sample = names_find(rows->samples, name);
    if (sample < 0 && !rows->stranger) rows->stranger = xstrdup(name);
    return sample;
}

void sample_rows_warn(const struct sample_rows *rows, const char *unlisted, const char *fate)
{
    if (rows->stranger && unlisted)
        report_warning("%s lists unknown samples, such as \"%.80s\", and lacks others, such as "
                       "\"%.80s\", which %s",
                       rows->table.name, rows->stranger, unlisted, fate);
}
