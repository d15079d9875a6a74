#include "analysis/ldsc/panel.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "base/names.h"
#include "base/table.h"

int panel_open(struct panel *panel, const struct panel_files *files)
{
    *panel = (struct panel){0};
    return files->vcf ? vcf_panel_open(panel, files) : plink_open(panel, files);
}

void panel_close(struct panel *panel)
{
    if (panel->close) panel->close(panel->source);
    free(panel->kept);
    free(panel->snp.calls);
    *panel = (struct panel){0};
}

/* The key of a person in `known`, or -1. Names need only be unique within a family. */
static int find_listed(const struct table *table, const struct names *known)
{
    if (table->count == 1) return names_find(known, table->fields[0]);
    char *full = xformat("%s\t%s", table->fields[0], table->fields[1]);
    int key = names_find(known, full);
    free(full);
    if (key < 0) key = names_find(known, table->fields[1]);
    return key < 0 ? names_find(known, table->fields[0]) : key;
}

/* A row is a name, as ldsc has it, or a family and a name, as PLINK does. */
static int mark_listed(const char *path, const struct names *known, bool *listed)
{
    struct table table;
    size_t unknown = 0;
    char *example = NULL;
    int got = table_open(&table, path);
    for (size_t i = 0; i < known->list.count; i++) table_keep_whole(&table, known->list.items[i]);
    while (got >= 0 && (got = table_next(&table)) > 0) {
        int key = find_listed(&table, known);
        if (key >= 0)
            listed[key] = true;
        else if (!unknown++)
            example = xstrdup(table.fields[0]);
    }
    if (got == 0 && unknown)
        report_warning("%s names %zu who are not in the panel, such as %s", path, unknown, example);
    free(example);
    table_close(&table);
    return got;
}

int panel_choose_people(struct panel *panel, const struct strings *families,
                        const struct strings *names, const char *keep)
{
    size_t count = names->count;
    if (count > MOST_PEOPLE) return fail("%s has more than %d people", panel->name, MOST_PEOPLE);
    struct names known = {0};
    int *keys = NEW(int, 2 * count); /* by name, and by family and name */
    for (size_t i = 0; keep && i < count; i++) {
        char *full = xformat("%s\t%s", families ? families->items[i] : "", names->items[i]);
        keys[2 * i] = names_add(&known, names->items[i]);
        keys[2 * i + 1] = names_add(&known, full);
        free(full);
    }
    bool *listed = NEW(bool, 2 * count);
    int result = keep ? mark_listed(keep, &known, listed) : 0;
    panel->kept = NEW(size_t, count);
    for (size_t i = 0; i < count; i++)
        if (!keep || listed[keys[2 * i]] || listed[keys[2 * i + 1]])
            panel->kept[panel->people++] = i;
    free(keys);
    panel->snp.calls = NEW(uint64_t, panel_words(panel));
    free(listed);
    names_free(&known);
    if (result < 0 || panel->people >= 2) return result;
    return fail("%s has the genotypes of %zu people%s, and at least two are needed", panel->name,
                panel->people, keep ? " who are listed" : "");
}

void panel_clear_calls(struct panel *panel)
{
    memset(panel->snp.calls, 0xFF, panel_words(panel) * sizeof(uint64_t));
}

static size_t count_marks(uint64_t marks)
{
    return bits_count(&marks, 1);
}

struct call_counts panel_count(const struct panel *panel)
{
    struct call_counts counts = {0};
    for (size_t w = 0; w < panel_words(panel); w++) {
        uint64_t word = panel->snp.calls[w];
        counts.a1 += 2 * count_marks(calls_equal(word, BED_BOTH_A1));
        counts.heterozygous += count_marks(calls_equal(word, BED_HETEROZYGOUS));
        counts.missing += count_marks(calls_equal(word, BED_MISSING));
    }
    counts.a1 += counts.heterozygous;
    counts.a2 = 2 * (panel->people - counts.missing) - counts.a1;
    return counts;
}
