#include "formats/history.h"

#include <math.h>
#include <string.h>

#include "formats/history_formats.h"

int history_append(struct history *history, const struct table *table, struct epoch epoch)
{
    if (!(epoch.size >= 0.5 && epoch.size <= 1e15))
        return table_fail(table, "a diploid size of %g is out of range", epoch.size);
    double last = history->count ? history->epochs[history->count - 1].generation : 0;
    if (epoch.generation < last || epoch.generation > 1e15)
        return table_fail(table, "times must start at 0, the present, and increase");
    if (history->count && epoch.generation == last) history->count--;
    if (history->count == MOST_EPOCHS) return table_fail(table, "over %d epochs", MOST_EPOCHS);
    PUSH(history->epochs, history->count, history->capacity, epoch);
    return 0;
}

bool history_wants(struct history_file *file, const char *population)
{
    int number = names_add(&file->populations, population);
    return file->hints->population ? !strcmp(file->hints->population, population) : number == 0;
}

int history_need_mu(const struct history_file *file)
{
    if (file->hints->mu > 0) return 0;
    return fail("%s is scaled by the mutation rate: give --mu, and no --theta", file->table.name);
}

int history_need_generation_time(struct history_file *file, const char *why)
{
    file->counts_years = true;
    if (file->hints->generation_time > 0) return 0;
    return fail("%s %s: give --generation-time YEARS, or 1 if its times are generations",
                file->table.name, why);
}

/* The order matters: a format's header may also have the columns of a plain table. */
static int read_any_format(struct history_file *file)
{
    static history_format *const formats[] = {read_smcpp,       read_msmc, read_stairway_plot,
                                              refuse_gone,      read_psmc, read_relate,
                                              read_plain_table, read_asmc, read_headerless};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        table_go_back(&file->table, (struct table_place){0});
        int got = formats[i](file);
        if (got) return got < 0 ? -1 : 0;
    }
    return fail("%s is ambiguous, since it does not state its units: start it with the line "
                "\"generation diploid_size\" or \"generation haploid_size\"",
                file->table.name);
}

static int check_population(const struct history_file *file)
{
    const char *name = file->table.name, *population = file->hints->population;
    const struct names *known = &file->populations;
    if (population && names_find(known, population) < 0)
        return fail("%s has no population \"%s\"; it has %s", name, population,
                    names_in_brief(known).text);
    if (!population && known->list.count > 1)
        return fail("%s holds several populations (%s): choose one with --population", name,
                    names_in_brief(known).text);
    return file->history->count ? 0 : fail("%s has no rows of times and sizes", name);
}

static void describe(const struct history_file *file)
{
    const struct history *history = file->history;
    report_note("history: %s, read as %s; %u epochs to generation %.0f, diploid size now %.0f",
                file->table.name, file->units, history->count,
                history->epochs[history->count - 1].generation, history->epochs[0].size);
    if (file->hints->generation_time > 0 && file->hints->generation_time != 1)
        report_note("--generation-time %s. Results are in generations; for years, give it to the "
                    "last stage too",
                    file->counts_years ? "only turned the history's years into generations"
                                       : "was not needed to read the history");
}

int history_read(struct history *history, const char *path, const struct history_hints *hints)
{
    *history = (struct history){0};
    struct history_file file = {.hints = hints, .history = history};
    int result = table_open(&file.table, path);
    if (result == 0) result = read_any_format(&file);
    if (result == 0) result = check_population(&file);
    if (result == 0) {
        history->epochs[0].generation = 0;
        describe(&file);
    }
    table_close(&file.table);
    names_free(&file.populations);
    return result;
}
