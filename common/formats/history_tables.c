/* Histories with a time and a size on each row: plain tables, ASMC, MSMC2 and Stairway Plot. */
#include <string.h>
#include <strings.h>

#include "base/suffix.h"
#include "formats/history_formats.h"

/* The mutation rate to which ASMC's published histories are scaled. */
static const double ASMC_MU = 1.65e-8;

struct layout {
    const char *units;
    int time, size;
    size_t width;
    double time_per_generation, size_per_diploid;
    bool is_rate; /* `size` holds the inverse */
};

/* The rows that are between two populations give no size. */
static bool is_wanted(struct history_file *file, int population, int other)
{
    char *const *fields = file->table.fields;
    if (population < 0) return true;
    return (other < 0 || !strcmp(fields[population], fields[other])) &&
           history_wants(file, fields[population]);
}

static int read_epoch(struct history_file *file, const struct layout *layout)
{
    const struct table *table = &file->table;
    double time, size;
    if (table_real(table, (size_t)layout->time, "time", &time) < 0 ||
        table_real(table, (size_t)layout->size, "size", &size) < 0)
        return -1;
    return history_append(
        file->history, table,
        (struct epoch){time / layout->time_per_generation,
                       (layout->is_rate ? 1 / size : size) / layout->size_per_diploid});
}

/* The table is at its header, unless the layout has a width. */
static int read_rows(struct history_file *file, struct layout layout)
{
    struct table *table = &file->table;
    int population = layout.width ? -1 : table_find(table, "pop_a|population|pop|label");
    int other = layout.width ? -1 : table_find(table, "pop_b"), got;
    if (!layout.width) layout.width = table->count;
    file->units = layout.units;
    /* tmrca-history's populations may have blanks in their names. */
    table->strict_tabs = other >= 0 && memchr(table->preview.s, '\t', table->preview.l);
    while ((got = table_next(table)) > 0) {
        if (table_expect_width(table, layout.width) < 0) return -1;
        if (is_wanted(file, population, other) && read_epoch(file, &layout) < 0) return -1;
    }
    return got < 0 ? -1 : 1;
}

/* Such as "kyears" or "log10(Ne)". */
static bool has_multiplier(const char *heading)
{
    static const char *const signs[] = {"10", "1e", "log", "ky", "kgen", "thousand", "million"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strcasestr(heading, signs[i])) return true;
    return false;
}

/* How many make a diploid, or 0 if the heading names no size. */
static double size_unit_of(const char *heading)
{
    if (strcasestr(heading, "rate")) return 0;
    if (strcasestr(heading, "haploid") || !strncasecmp(heading, "2N", 2)) return 2;
    return strcasestr(heading, "diploid") || !strcasecmp(heading, "Ne") ||
           !strcasecmp(heading, "N") || !strcasecmp(heading, "Ne_median");
}

/* Generations are preferred to years. A column is -1 unless exactly one fits. */
static struct layout plain_layout(const struct table *table, bool *years)
{
    int times[2] = {0}, time[2] = {0}, sizes = 0;
    struct layout layout = {.time_per_generation = 1};
    for (int i = 0; i < (int)table->count; i++) {
        const char *heading = table->fields[i];
        bool year = strcasestr(heading, "year");
        if (has_multiplier(heading)) continue;
        if (year || !strncasecmp(heading, "gen", 3) || strcasestr(heading, "generation")) {
            time[year] = i;
            times[year]++;
        } else if (size_unit_of(heading) > 0) {
            layout.size_per_diploid = size_unit_of(heading);
            layout.size = i;
            sizes++;
        }
    }
    *years = !times[0];
    layout.time = times[*years] == 1 ? time[*years] : -1;
    if (sizes != 1) layout.size = -1;
    return layout;
}

static bool is_plain_header(const struct table *table, const void *unused)
{
    (void)unused;
    bool years;
    struct layout layout = plain_layout(table, &years);
    return layout.time >= 0 && layout.size >= 0;
}

int read_plain_table(struct history_file *file)
{
    static const char *const units[2][2] = {
        {"generations and diploid sizes", "generations and haploid sizes"},
        {"years and diploid sizes", "years and haploid sizes"}};
    int got = table_seek_header(&file->table, is_plain_header, NULL);
    if (got <= 0) return got;
    bool years;
    struct layout layout = plain_layout(&file->table, &years);
    if (layout.time < 0 || layout.size < 0) return 0;
    layout.units = units[years][layout.size_per_diploid == 2];
    if (years && history_need_generation_time(file, "counts years") < 0) return -1;
    if (years) layout.time_per_generation = file->hints->generation_time;
    return read_rows(file, layout);
}

int read_asmc(struct history_file *file)
{
    const char *name = file->table.name;
    if (!has_suffix(name, ".demo") && !has_suffix(name, ".demo.gz") &&
        !has_suffix(name, ".demo.zst"))
        return 0;
    double mu = file->hints->mu;
    if (file->hints->mu_is_assumed)
        file->history->mu = ASMC_MU;
    else if (mu > 0 && mu != ASMC_MU)
        report_warning("ASMC's own .demo files are scaled to mu 1.65e-8, not %g: if %s is one of "
                       "them, leave out --mu",
                       mu, name);
    return read_rows(file,
                     (struct layout){"ASMC's generations and haploid sizes", 0, 1, 2, 1, 2, false});
}

int read_headerless(struct history_file *file)
{
    if (!file->hints->headerless) return 0;
    return read_rows(file, (struct layout){"generations and diploid sizes", 0, 1, 2, 1, 1, false});
}

int read_msmc(struct history_file *file)
{
    struct table *table = &file->table;
    int got = table_seek_columns(table, COLUMNS_NAMED("left_time_boundary"));
    if (got <= 0) return got;
    int rate =
        table_find(table, table_find(table, "lambda_01") < 0 ? "lambda|lambda_00" : "lambda");
    if (rate < 0)
        return table_fail(table, "the rates of several populations: give MSMC2's output for one, "
                                 "which has a single column \"lambda\"");
    if (history_need_mu(file) < 0) return -1;
    double mu = file->hints->mu;
    return read_rows(file, (struct layout){"MSMC2's times and coalescence rates, scaled by mu",
                                           table_find(table, "left_time_boundary"), rate, 0, mu,
                                           2 * mu, true});
}

/* Its summary has times in mutations per site and sizes as theta, which need no generation time.
 * Theta beside Ne gives the mutation rate that its author chose. */
int read_stairway_plot(struct history_file *file)
{
    static const char *const names[] = {"mutation_per_site", "theta_per_site_median", "Ne_median",
                                        NULL};
    struct table *table = &file->table;
    int got = table_seek_columns(table, names);
    if (got <= 0) return got;
    int time = table_find(table, names[0]), theta = table_find(table, names[1]);
    double mu = file->hints->mu, first_theta, first_size;
    if (file->hints->mu_is_assumed || mu == 0) {
        size_t size = (size_t)table_find(table, names[2]);
        if ((got = table_peek(table)) <= 0) return got < 0 ? -1 : 1;
        if (table_real(table, (size_t)theta, names[1], &first_theta) < 0 ||
            table_real(table, size, names[2], &first_size) < 0)
            return -1;
        file->history->mu = mu = first_theta / (4 * first_size);
        if (!(mu >= 1e-15 && mu <= 1)) return table_fail(table, "theta and Ne do not fit together");
        table_seek_columns(table, names);
    }
    return read_rows(file, (struct layout){"Stairway Plot's times and thetas, scaled by mu", time,
                                           theta, 0, mu, 4 * mu, false});
}

int refuse_gone(struct history_file *file)
{
    int got = table_seek_columns(
        &file->table, COLUMNS_NAMED("Generation", "Geometric_mean|Ne_diploids|Ne_metapop"));
    if (got <= 0) return got;
    return fail("%s is from GONE, which covers only the last few hundred generations, and most "
                "TMRCAs are older: keep its rows to generation 200, add one for the size before "
                "that (vcf2pairs --estimate prints one), and head them \"generation diploid_size\"",
                file->table.name);
}
