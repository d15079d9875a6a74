/* Relate's .coal files: a line of groups, a line of the generations at which epochs start, and for
 * each two groups a line of their numbers and their coalescence rate in each epoch. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "formats/history_formats.h"

static bool starts_with_zeros(const struct table *table, size_t count)
{
    double value;
    for (size_t i = 0; i < count; i++)
        if (i >= table->count || !parse_real(table->fields[i], &value) || value != 0) return false;
    return true;
}

/* Go back to just before the groups, and yield 1; or 0 if there are no such three lines. */
static int find_groups(struct table *table)
{
    struct table_place places[3] = {0};
    size_t epochs = 0;
    int got;
    for (int rows = 0;; rows++) {
        places[rows % 3] = table_place(table);
        if ((got = table_peek(table)) <= 0) return got;
        if (rows >= 2 && epochs && table->count > epochs && table->count <= epochs + 2 &&
            starts_with_zeros(table, 2)) {
            table_go_back(table, places[(rows - 2) % 3]);
            return 1;
        }
        epochs = starts_with_zeros(table, 1) ? table->count : 0;
    }
}

/* An epoch without coalescences, or without lineages, has no estimate. It takes the size of the
 * epoch before it, or at the start that of the first with an estimate. */
static int read_rates(struct history_file *file, const double *starts, size_t epochs)
{
    const struct table *table = &file->table;
    if (table->count <= epochs || table->count > epochs + 2)
        return table_fail(table, "%zu rates for %zu epochs", table->count - 2, epochs);
    for (size_t i = 2; i < table->count; i++) {
        const char *text = table->fields[i] + (table->fields[i][0] == '-');
        double rate;
        if (table_is_missing(table, i) || !strcasecmp(text, "nan") || !strcasecmp(text, "inf"))
            continue;
        if (table_real(table, i, "rate", &rate) < 0) return -1;
        if (rate != 0 &&
            history_append(file->history, table, (struct epoch){starts[i - 2], 0.5 / rate}) < 0)
            return -1;
    }
    return 0;
}

static int read_pairs_of_groups(struct history_file *file, int64_t group)
{
    struct table *table = &file->table;
    size_t epochs = table->count;
    double *starts = NEW(double, epochs);
    int got = 0;
    for (size_t i = 0; got == 0 && i < epochs; i++) got = table_real(table, i, "time", &starts[i]);
    while (got == 0 && (got = table_next(table)) > 0) {
        int64_t a, b = 0;
        got = table_integer(table, 0, "group", &a) < 0 ? -1 : table_integer(table, 1, "group", &b);
        if (got == 0 && a == group && b == group) got = read_rates(file, starts, epochs);
    }
    free(starts);
    return got;
}

int read_relate(struct history_file *file)
{
    struct table *table = &file->table;
    int got = find_groups(table);
    if (got <= 0) return got;
    file->units = "Relate's generations and coalescence rates";
    int64_t group = -1;
    table_peek(table);
    for (size_t i = 0; i < table->count; i++)
        if (history_wants(file, table->fields[i])) group = (int64_t)i;
    table_peek(table);
    return read_pairs_of_groups(file, group) < 0 ? -1 : 1;
}
