/* Who belongs to which population, and so which pairs make each group of a scan. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <zlib.h>

#include "analysis/scan/settings.h"
#include "base/table.h"
#include "formats/roster.h"

struct census {
    struct scan_settings *settings;
    struct roster roster;
    size_t strangers; /* listed, but not in the stream */
};

static uint32_t find_name(const struct strings *names, size_t count, const char *name)
{
    for (uint32_t i = 0; i < count; i++)
        if (!strcmp(names->items[i], name)) return i;
    return NO_INDEX;
}

static int enrol(struct census *census, const struct table *table, const char *name,
                 const char *population)
{
    struct scan_settings *settings = census->settings;
    uint32_t sample = roster_sample(&census->roster, name);
    census->strangers += sample == NO_INDEX;
    if (sample == NO_INDEX) return 0;
    uint32_t index = find_name(&settings->group_names, settings->population_count, population);
    if (index == NO_INDEX) {
        if (settings->population_count == MOST_POPULATIONS)
            return table_fail(table, "over %d populations", MOST_POPULATIONS);
        index = settings->population_count++;
        strings_add(&settings->group_names, population);
    }
    uint32_t *known = &settings->populations[sample];
    if (*known != NO_INDEX && *known != index)
        return table_fail(table, "%s is in both %s and %s", name,
                          settings->group_names.items[*known], population);
    *known = index;
    return 0;
}

struct columns {
    size_t sample, population;
};

static int population_column(const struct table *table)
{
    return table_find(table, "population|pop|population code|population_id|group");
}

static bool is_header(const struct table *table, const void *samples)
{
    return names_find(samples, table->fields[0]) < 0 &&
           (sample_column(table) >= 0 || population_column(table) >= 0);
}

static struct columns columns_of(const struct table *table)
{
    int sample = sample_column(table), population = population_column(table);
    if (sample < 0) sample = population == 0;
    return (struct columns){(size_t)sample, (size_t)(population < 0 ? sample + 1 : population)};
}

static int read_member(struct census *census, const struct table *table, struct columns at,
                       const char *population)
{
    if (!population && at.population < table->count) population = table->fields[at.population];
    if (at.sample >= table->count || !population || !*population)
        return table_fail(table, "a row needs a sample and its population");
    return enrol(census, table, table->fields[at.sample], population);
}

/* A list of the samples of `population` or, if that is NULL, a table that names theirs. */
static int read_members(struct census *census, const char *path, const char *population)
{
    struct table table;
    struct columns at = {0, 1};
    size_t rows = 0, strangers = census->strangers;
    const struct names *samples = &census->roster.samples.all;
    int got = sample_table_open(&table, path, samples);
    if (got == 0 && (got = table_seek_header(&table, is_header, samples)) > 0)
        at = columns_of(&table);
    for (; got >= 0 && (got = table_next(&table)) > 0; rows++)
        got = read_member(census, &table, at, population);
    if (got == 0 && census->strangers - strangers == rows)
        got = fail("%s names no sample of the stream", table.name);
    table_close(&table);
    return got;
}

/* NAME=FILE, or FILE, which is then named after itself. */
static int read_population(struct census *census, const char *text)
{
    const char *slash = strrchr(text, '/'), *base = slash ? slash + 1 : text;
    size_t lead = strcspn(text, "=/");
    bool named = lead && text[lead] == '=';
    char *name = named ? xformat("%.*s", (int)lead, text)
                       : xformat("%.*s", (int)MAX(strcspn(base, "."), 1), base);
    int result = find_name(&census->settings->group_names, census->settings->population_count,
                           name) == NO_INDEX
                     ? read_members(census, named ? text + lead + 1 : text, name)
                     : fail("two populations are called %s: write --population NAME=FILE", name);
    free(name);
    return result;
}

static int add_between(struct scan_settings *settings, const char *text)
{
    char *first = xstrdup(text), *second = first;
    strsep(&second, ",");
    uint32_t count = settings->population_count,
             a = find_name(&settings->group_names, count, first);
    uint32_t b = second ? find_name(&settings->group_names, count, second) : NO_INDEX;
    int result = 0;
    if (a == NO_INDEX || b == NO_INDEX || a == b) {
        result = fail("--between takes two populations of the stream's samples, not \"%s\"", text);
    } else if (settings->groups[a * count + b] == NO_INDEX) {
        struct strings *names = &settings->group_names;
        settings->groups[a * count + b] = settings->groups[b * count + a] = (uint32_t)names->count;
        strings_take(names, xformat("%s:%s", first, second));
    }
    free(first);
    return result;
}

static uint32_t *no_indices(size_t count)
{
    return memset(NEW(uint32_t, count), 0xFF, count * sizeof(uint32_t));
}

int settings_set_groups(struct scan_settings *settings, const struct population_options *options,
                        const struct header *header)
{
    settings->rules.group_count = 1;
    if (!options->panel && !options->files.count) return 0;
    struct census census = {.settings = settings};
    int result = roster_init(&census.roster, header);
    settings->populations = no_indices(header->samples.count);
    if (result == 0 && options->panel) result = read_members(&census, options->panel, NULL);
    for (size_t i = 0; result == 0 && i < options->files.count; i++)
        result = read_population(&census, options->files.items[i]);
    roster_free(&census.roster);
    if (result < 0) return -1;

    size_t count = settings->population_count, unplaced = 0;
    settings->groups = no_indices(count * count);
    for (uint32_t p = 0; p < count; p++) settings->groups[p * count + p] = p;
    for (size_t i = 0; i < options->between.count; i++)
        if (add_between(settings, options->between.items[i]) < 0) return -1;
    settings->rules.group_count = (uint32_t)settings->group_names.count;
    settings->rules.membership_digest = (uint32_t)crc32_z(0, (const uint8_t *)settings->populations,
                                                          header->samples.count * sizeof(uint32_t));

    for (size_t s = 0; s < header->samples.count; s++)
        unplaced += settings->populations[s] == NO_INDEX;
    if (census.strangers) report_note("listed samples not in the stream: %zu", census.strangers);
    if (unplaced) report_note("samples in no population, left out: %zu", unplaced);
    return 0;
}
