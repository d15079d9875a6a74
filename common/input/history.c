#include "input/history.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/names.h"
#include "base/table.h"

enum size_unit { SIZE_UNSTATED, SIZE_DIPLOID, SIZE_HAPLOID, SIZE_COALESCENCE_RATE };

struct layout {
    const char *units; /* NULL until the layout is known */
    size_t time, size;
    int label, plot_type; /* SMC++'s columns, or -1 */
    double time_per_generation;
    enum size_unit size_unit;
};

struct reading {
    struct table table;
    const struct history_hints *hints;
    struct layout layout;
    struct names labels;
    struct history *history;
};

static int need_generation_time(struct reading *reading, const char *why)
{
    reading->layout.time_per_generation = reading->hints->generation_time;
    if (reading->hints->generation_time > 0) return 0;
    return fail("%s %s: give --generation-time YEARS, or 1 if its times are generations",
                reading->table.name, why);
}

static int msmc_header(struct reading *reading, int time)
{
    int rate = table_find(&reading->table, "lambda");
    if (rate < 0 && table_find(&reading->table, "lambda_01") < 0)
        rate = table_find(&reading->table, "lambda_00");
    if (rate < 0)
        return table_fail(&reading->table, "the rates of several populations: give MSMC2's output "
                                           "for one, which has a single column \"lambda\"");
    if (reading->hints->mu == 0)
        return fail("%s is scaled by the mutation rate: give --mu, not --theta",
                    reading->table.name);
    reading->layout = (struct layout){"MSMC2's times and coalescence rates, scaled by mu",
                                      (size_t)time,
                                      (size_t)rate,
                                      -1,
                                      -1,
                                      reading->hints->mu,
                                      SIZE_COALESCENCE_RATE};
    return 0;
}

static int smcpp_header(struct reading *reading, int time, int size)
{
    const struct table *table = &reading->table;
    reading->layout = (struct layout){"SMC++'s years and diploid sizes",
                                      (size_t)time,
                                      (size_t)size,
                                      table_find(table, "label"),
                                      table_find(table, "plot_type"),
                                      0,
                                      SIZE_DIPLOID};
    return need_generation_time(reading, "is from SMC++, which writes either years or generations");
}

static enum size_unit size_unit_of(const char *heading)
{
    if (strcasestr(heading, "haploid") || !strncasecmp(heading, "2N", 2)) return SIZE_HAPLOID;
    if (strcasestr(heading, "diploid") || !strcasecmp(heading, "Ne") || !strcasecmp(heading, "N"))
        return SIZE_DIPLOID;
    return SIZE_UNSTATED;
}

/* A header of the plain kind, such as "generation diploid_size"; anything else is a title. */
static int plain_header(struct reading *reading)
{
    static const char *const units[2][2] = {
        {"generations and diploid sizes", "generations and haploid sizes"},
        {"years and diploid sizes", "years and haploid sizes"}};
    const struct table *table = &reading->table;
    struct layout layout = {.label = -1, .plot_type = -1, .time_per_generation = 1};
    int times = 0, sizes = 0;
    bool years = false;
    for (size_t i = 0, first = !strcmp(table->fields[0], "#"); first + i < table->count; i++) {
        const char *heading = table->fields[first + i] + (table->fields[first + i][0] == '#');
        if (!strncasecmp(heading, "gen", 3) || strcasestr(heading, "generation") ||
            strcasestr(heading, "year")) {
            years = strcasestr(heading, "year");
            layout.time = i;
            times++;
        } else if (size_unit_of(heading) != SIZE_UNSTATED) {
            layout.size_unit = size_unit_of(heading);
            layout.size = i;
            sizes++;
        }
    }
    if (times != 1 || sizes != 1) return 0;
    layout.units = units[years][layout.size_unit == SIZE_HAPLOID];
    reading->layout = layout;
    return years ? need_generation_time(reading, "counts years") : 0;
}

static int read_header(struct reading *reading)
{
    const struct table *table = &reading->table;
    int boundary = table_find(table, "left_time_boundary");
    int x = table_find(table, "x"), y = table_find(table, "y");
    if (boundary >= 0) return msmc_header(reading, boundary);
    if (x >= 0 && y >= 0) return smcpp_header(reading, x, y);
    return plain_header(reading);
}

static int assume_layout(struct reading *reading)
{
    const char *suffix = strstr(reading->table.name, ".demo");
    if (!suffix || (strcmp(suffix, ".demo") != 0 && strcmp(suffix, ".demo.gz") != 0))
        return fail("%s is ambiguous, since it does not state its units: start it with the line "
                    "\"generation diploid_size\" or \"generation haploid_size\"",
                    reading->table.name);
    reading->layout =
        (struct layout){"ASMC's generations and haploid sizes", 0, 1, -1, -1, 1, SIZE_HAPLOID};
    return 0;
}

/* SMC++ puts several populations in one file, and marks of its knots beside each curve. */
static bool is_wanted(struct reading *reading)
{
    const struct table *table = &reading->table;
    int label = reading->layout.label, type = reading->layout.plot_type;
    if (type >= 0 && (size_t)type < table->count && strcmp(table->fields[type], "path") != 0)
        return false;
    if (label < 0 || (size_t)label >= table->count) return true;
    int number = names_add(&reading->labels, table->fields[label]);
    const char *population = reading->hints->population;
    return population ? !strcmp(population, table->fields[label]) : number == 0;
}

static int read_epoch(struct reading *reading)
{
    const struct table *table = &reading->table;
    const struct layout *layout = &reading->layout;
    struct history *history = reading->history;
    struct epoch epoch;
    if (table_real(table, layout->time, "time", &epoch.generation) < 0) return -1;
    if (table_real(table, layout->size, "size", &epoch.size) < 0) return -1;
    epoch.generation /= layout->time_per_generation;
    if (layout->size_unit == SIZE_HAPLOID) epoch.size /= 2;
    if (layout->size_unit == SIZE_COALESCENCE_RATE)
        epoch.size = 1 / (2 * reading->hints->mu * epoch.size);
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

static int read_row(struct reading *reading)
{
    const struct table *table = &reading->table;
    bool comment = table->fields[0][0] == '#';
    if (comment && reading->layout.units) return 0;
    if (comment || (!reading->history->count && table_is_heading(table)))
        return read_header(reading);
    if (!reading->layout.units && assume_layout(reading) < 0) return -1;
    return is_wanted(reading) ? read_epoch(reading) : 0;
}

static int check_population(const struct reading *reading)
{
    const char *name = reading->table.name, *population = reading->hints->population;
    const struct names *labels = &reading->labels;
    if (population && names_find(labels, population) < 0)
        return fail("%s has no population \"%s\"; it has %s", name, population,
                    names_in_brief(labels).text);
    if (!population && labels->list.count > 1)
        return fail("%s holds several populations (%s): choose one with --population", name,
                    names_in_brief(labels).text);
    return reading->history->count ? 0 : fail("%s has no rows of times and sizes", name);
}

int history_read(struct history *history, const char *path, const struct history_hints *hints)
{
    *history = (struct history){0};
    struct reading reading = {.hints = hints, .history = history};
    int got = table_open(&reading.table, path);
    reading.table.keep_comments = true;
    while (got == 0 && (got = table_next(&reading.table)) > 0) got = read_row(&reading);
    if (got == 0) got = check_population(&reading);
    if (got == 0) {
        history->epochs[0].generation = 0;
        report_note("history: %s, read as %s; %u epochs to generation %.0f, diploid size now %.0f",
                    path, reading.layout.units, history->count,
                    history->epochs[history->count - 1].generation, history->epochs[0].size);
    }
    table_close(&reading.table);
    names_free(&reading.labels);
    return got;
}

double history_ne(const struct history *history)
{
    double ne = 0, apart = 1; /* the chance that two lineages are still apart */
    for (uint32_t i = 0; i < history->count; i++) {
        const struct epoch *epoch = &history->epochs[i];
        double length = i + 1 < history->count ? epoch[1].generation - epoch->generation : INFINITY;
        double joining = -expm1(-length / (2 * epoch->size));
        ne += apart * joining * epoch->size;
        apart *= 1 - joining;
    }
    return ne;
}
