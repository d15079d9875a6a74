/* Who belongs to which population, and so which pairs make each group of a scan. */
#include <stdlib.h>
#include <string.h>

#include <libdeflate.h>

#include "analysis/scan/settings.h"
#include "formats/populations.h"
#include "formats/roster.h"

struct census {
    struct populations populations;
    struct roster roster;
    size_t strangers; /* listed, but not in the stream */
};

static int read_members(struct census *census, const char *path, const char *population)
{
    return populations_read(&census->populations, path, population, &census->roster.samples.all,
                            &census->strangers);
}

/* NAME=FILE, or FILE, which is then named after itself. */
static int read_population(struct census *census, const char *text)
{
    const char *slash = strrchr(text, '/'), *base = slash ? slash + 1 : text;
    size_t lead = strcspn(text, "=/");
    bool named = lead && text[lead] == '=';
    char *name = named ? xformat("%.*s", (int)lead, text)
                       : xformat("%.*s", (int)MAX(strcspn(base, "."), 1), base);
    int result = population_number(&census->populations, name) == NO_INDEX
                     ? read_members(census, named ? text + lead + 1 : text, name)
                     : fail("two populations are called %s: write --population NAME=FILE", name);
    free(name);
    return result;
}

static int add_between(struct scan_settings *settings, const struct populations *populations,
                       const char *text)
{
    char *first = xstrdup(text), *second = first;
    strsep(&second, ",");
    uint32_t count = settings->population_count, a = population_number(populations, first);
    uint32_t b = second ? population_number(populations, second) : NO_INDEX;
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

static int make_one_group(struct scan_settings *settings, const struct population_options *options,
                          const struct header *header)
{
    if (options->between.count)
        return fail("--between needs populations: give --population or --populations, here or to "
                    "vcf2pairs");
    settings->rules.group_count = 1;
    settings->group_samples = NEW(uint32_t, 1);
    *settings->group_samples = (uint32_t)header->samples.count;
    return 0;
}

static int make_groups(struct scan_settings *settings, const struct populations *populations,
                       const struct population_options *options, const struct header *header)
{
    settings->group_names = strings_copy(&populations->names);
    settings->population_count = (uint32_t)populations->names.count;
    settings->populations = memcpy(NEW(uint32_t, header->samples.count), populations->of_sample,
                                   header->samples.count * sizeof(uint32_t));
    size_t count = settings->population_count, unplaced = 0;
    settings->groups = no_indices(count * count);
    for (uint32_t p = 0; p < count; p++) settings->groups[p * count + p] = p;
    for (size_t i = 0; i < options->between.count; i++)
        if (add_between(settings, populations, options->between.items[i]) < 0) return -1;
    settings->rules.group_count = (uint32_t)settings->group_names.count;
    settings->rules.membership_digest = libdeflate_crc32(0, (const uint8_t *)settings->populations,
                                                         header->samples.count * sizeof(uint32_t));

    settings->group_samples = NEW(uint32_t, settings->rules.group_count);
    for (size_t s = 0; s < header->samples.count; s++) {
        unplaced += settings->populations[s] == NO_INDEX;
        if (settings->populations[s] != NO_INDEX)
            settings->group_samples[settings->populations[s]]++;
    }
    if (unplaced) report_note("samples in no population, left out: %zu", unplaced);
    return 0;
}

int settings_set_groups(struct scan_settings *settings, const struct population_options *options,
                        const struct header *header)
{
    struct census census = {0};
    int result = options->panel || options->files.count ? roster_init(&census.roster, header) : 0;
    if (result == 0 && options->panel) result = read_members(&census, options->panel, NULL);
    for (size_t i = 0; result == 0 && i < options->files.count; i++)
        result = read_population(&census, options->files.items[i]);
    const struct populations *populations =
        census.populations.of_sample ? &census.populations : &header->populations;
    if (result == 0)
        result = populations->of_sample ? make_groups(settings, populations, options, header)
                                        : make_one_group(settings, options, header);
    if (result == 0 && census.strangers)
        report_note("listed samples not in the stream: %zu", census.strangers);
    roster_free(&census.roster);
    populations_free(&census.populations);
    return result;
}
