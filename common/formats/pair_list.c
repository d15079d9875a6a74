#include "formats/pair_list.h"

#include <stdlib.h>
#include <string.h>

#include "base/table.h"
#include "stream/pair_index.h"

struct haplotypes {
    uint32_t first, count;
};

/* SAMPLE.0 is a haplotype before it is a sample of that name. The count is 0 for no match. */
static struct haplotypes named(const char *name, const struct names *samples)
{
    const char *dot = strrchr(name, '.');
    if (dot && (!strcmp(dot, ".0") || !strcmp(dot, ".1"))) {
        char *stem = xformat("%.*s", (int)(dot - name), name);
        int sample = names_find(samples, stem);
        free(stem);
        if (sample >= 0) return (struct haplotypes){2 * (uint32_t)sample + (dot[1] == '1'), 1};
    }
    int sample = names_find(samples, name);
    return sample < 0 ? (struct haplotypes){0} : (struct haplotypes){2 * (uint32_t)sample, 2};
}

static int read_row(struct pair_list *list, const struct table *table, const size_t *columns,
                    const struct samples *samples)
{
    const char *names[2];
    char *comma = table->count == 1 ? strpbrk(table->fields[0], ",;") : NULL;
    if (!comma && table->count <= MAX(columns[0], columns[1]))
        return table_fail(table, "a row needs two haplotypes, such as S1.0 S2.1");
    if (comma) *comma = 0; /* a pair as options spell it */
    names[0] = table->fields[comma ? 0 : columns[0]];
    names[1] = comma ? comma + 1 : table->fields[columns[1]];
    struct haplotypes sides[2];
    for (size_t i = 0; i < 2; i++) {
        const char *name = names[i];
        if ((sides[i] = named(name, &samples->chosen)).count) continue;
        if (named(name, &samples->all).count)
            return table_fail(table, "%s is not among the chosen samples", name);
        return table_fail(table, "the VCF has no haplotype \"%.80s\": write SAMPLE.0 or SAMPLE.1",
                          name);
    }
    size_t before = list->count;
    for (uint32_t a = sides[0].first; a < sides[0].first + sides[0].count; a++)
        for (uint32_t b = sides[1].first; b < sides[1].first + sides[1].count; b++)
            if (a != b) pair_list_add(list, (struct pair){a, b});
    return list->count > before ? 0 : table_fail(table, "%s is paired with itself", names[0]);
}

static void drop_repeats(struct pair_list *list)
{
    struct pair_index seen = {0};
    for (size_t i = 0; i < list->count; i++) pair_index_add(&seen, list->pairs[i]);
    for (list->count = 0; list->count < seen.count; list->count++)
        list->pairs[list->count] = seen.pairs[list->count];
    pair_index_free(&seen);
}

static bool is_header(const struct table *table, const void *samples)
{
    return sample_column(table) >= 0 && !named(table->fields[0], samples).count;
}

static void keep_haplotypes_whole(struct table *table, const struct strings *samples)
{
    for (size_t i = 0; i < 2 * samples->count; i++) {
        char *name = xformat("%s.%zu", samples->items[i / 2], i % 2);
        table_keep_whole(table, name);
        free(name);
    }
}

int pair_list_read(struct pair_list *list, const char *path, const struct samples *samples)
{
    struct table table;
    size_t columns[2] = {0, 1};
    int got = sample_table_open(&table, path, &samples->all);
    keep_haplotypes_whole(&table, &samples->all.list);
    if (got == 0 && (got = table_seek_header(&table, is_header, &samples->all)) > 0) {
        int first = table_find(&table, "hap_a|hap1|sample1");
        int second = table_find(&table, "hap_b|hap2|sample2");
        columns[0] = (size_t)(first < 0 ? sample_column(&table) : first);
        columns[1] = second < 0 ? columns[0] + 1 : (size_t)second;
    }
    while (got >= 0 && (got = table_next(&table)) > 0)
        got = read_row(list, &table, columns, samples);
    if (got == 0 && !list->count) got = fail("%s names no pairs", table.name);
    table_close(&table);
    if (got == 0) drop_repeats(list);
    return got;
}
