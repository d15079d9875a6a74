/* PSMC's output. Each round of its fit has an RD line with its number, a TR line with theta per
 * bin, an RS line for each epoch with its start in 2 N0 generations and its size in N0, and then
 * //. Bootstrap runs may follow the main one, and count their rounds from 0 again. */
#include <string.h>
#include <strings.h>

#include "formats/history_formats.h"

/* The file does not record it. This is the default of fq2psmcfa. */
enum { BIN_BP = 100 };

static bool is_line(const struct table *table, const char *tag)
{
    return !strcasecmp(table->fields[0], tag);
}

static int is_psmc(struct table *table)
{
    int got;
    for (bool has_theta = false; (got = table_peek(table)) > 0; has_theta |= is_line(table, "TR"))
        if (has_theta && is_line(table, "RS")) break;
    table_go_back(table, (struct table_place){0});
    return got;
}

static int read_epoch(struct history_file *file, double theta)
{
    const struct table *table = &file->table;
    double time, size, n0 = theta / (4 * file->hints->mu * BIN_BP);
    if (table_real(table, 2, "time", &time) < 0 || table_real(table, 3, "size", &size) < 0)
        return -1;
    return history_append(file->history, table, (struct epoch){2 * n0 * time, n0 * size});
}

int read_psmc(struct history_file *file)
{
    struct table *table = &file->table;
    int got = is_psmc(table);
    if (got <= 0) return got;
    file->units = "PSMC's last round, scaled by mu and for bins of 100 bp";
    double theta = 0;
    uint32_t epochs_before = 0;
    got = history_need_mu(file);
    while (got >= 0 && (got = table_next(table)) > 0) {
        if (is_line(table, "RD") && table->count > 1 && !strcmp(table->fields[1], "0") &&
            file->history->count)
            break;
        if (is_line(table, "RS")) got = read_epoch(file, theta);
        if (!is_line(table, "TR")) continue;
        got = table_real(table, 1, "theta", &theta);
        epochs_before = file->history->count;
        file->history->count = 0;
    }
    if (got >= 0 && file->history->count < epochs_before)
        return fail("%s ends within a round: did PSMC finish?", table->name);
    return got < 0 ? -1 : 1;
}
