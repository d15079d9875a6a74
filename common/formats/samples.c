#include "formats/samples.h"

#include <stdlib.h>
#include <string.h>

#include "base/table.h"

#define SAMPLE_HEADINGS                                                                            \
    "sample|samples|sample_id|sampleid|sample_name|iid|id|name|individual|"                        \
    "hap_a|hap1|sample1"

bool is_sample_heading(const char *text)
{
    char *field = (char *)text;
    return table_find(&(struct table){.fields = &field, .count = 1}, SAMPLE_HEADINGS) == 0;
}

int sample_column(const struct table *table)
{
    return table_find(table, SAMPLE_HEADINGS);
}

int sample_table_open(struct table *table, const char *path, const struct names *samples)
{
    if (table_open(table, path) < 0) return -1;
    table->strict_tabs = true;
    for (size_t i = 0; i < samples->list.count; i++)
        table_keep_whole(table, samples->list.items[i]);
    return 0;
}

/* `table` is the list's file, or NULL. */
static int unknown_sample(const struct samples *samples, struct table *table, const char *name)
{
    if (samples->forced) {
        report_warning("the VCF has no sample \"%.80s\", which is left out", name);
        return 0;
    }
    char *why = xformat("the VCF has no sample \"%.80s\"; its samples are %s. vcf2pairs "
                        "--force-samples leaves out those that it lacks",
                        name, names_in_brief(&samples->all).text);
    if (table && table->line == 1) table->title_line = 1;
    int result = table ? table_fail(table, "%s", why) : fail("%s", why);
    free(why);
    return result;
}

static bool is_header(const struct table *table, const void *known)
{
    return sample_column(table) >= 0 && names_find(known, table->fields[0]) < 0;
}

/* As when a list for -s is saved to a file. */
static bool is_row_of_samples(const struct table *table, const struct names *known)
{
    for (size_t i = 0; i < table->count; i++)
        if (names_find(known, table->fields[i]) < 0) return false;
    return strcmp(table->fields[0], table->fields[table->count - 1]) != 0;
}

static int read_rows(struct names *listed, struct table *table, const struct samples *samples)
{
    const struct names *known = &samples->all;
    int got = table_seek_header(table, is_header, known);
    size_t column = got > 0 ? (size_t)sample_column(table) : 0, rows = 0;
    bool several = false;
    table->keep_comments = true; /* a name may start with # */
    while (got >= 0 && (got = table_next(table)) > 0) {
        const char *name = column < table->count ? table->fields[column] : "";
        bool found = names_find(known, name) >= 0;
        if (table->fields[0][0] == '#' && (column || !found)) continue;
        if (found) names_add(listed, name);
        if (!found && !is_header(table, known)) got = unknown_sample(samples, table, name);
        several = !rows++ && is_row_of_samples(table, known);
    }
    if (got < 0 || !several) return got;
    return fail("%s has several samples on its only line: put one on each line", table->name);
}

int sample_list_read(struct names *listed, const char *path, const struct samples *samples)
{
    struct table table;
    int got = sample_table_open(&table, path, &samples->all);
    if (got == 0) got = read_rows(listed, &table, samples);
    if (got == 0 && !listed->list.count) got = fail("%s names no samples of the VCF", table.name);
    table_close(&table);
    return got;
}

/* Cut the longest known name, which may hold commas, or else cut at the first comma. */
static char *cut_name(char **rest, const struct names *known)
{
    enum { LONGEST_NAME = 256 };
    char *name = *rest += strspn(*rest, " ");
    for (char *end = name + strnlen(name, LONGEST_NAME); end > name; end--) {
        char after = *end;
        if (after && after != ',') continue;
        *end = 0;
        if (names_find(known, name) >= 0) {
            *rest = after ? end + 1 : NULL;
            return name;
        }
        *end = after;
    }
    return strsep(rest, ",");
}

static int split_list(struct names *listed, const char *list, const struct samples *samples)
{
    char *copy = xstrdup(list), *rest = copy;
    int result = 0;
    while (result == 0 && rest) {
        char *name = cut_name(&rest, &samples->all);
        if (names_find(&samples->all, name) >= 0)
            names_add(listed, name);
        else if (*name)
            result = unknown_sample(samples, NULL, name);
    }
    free(copy);
    return result;
}

int samples_choose(struct samples *samples, const char *list, const char *file)
{
    const char *given = list ? list : file;
    bool others = !given || *given == '^';
    struct names left_out = {0}, *listed = others ? &left_out : &samples->chosen;
    int result = 0;
    if (given) result = (list ? split_list : sample_list_read)(listed, given + others, samples);
    for (size_t i = 0; others && i < samples->all.list.count; i++)
        if (names_find(&left_out, samples->all.list.items[i]) < 0)
            names_add(&samples->chosen, samples->all.list.items[i]);
    names_free(&left_out);
    return result == 0 && !samples->chosen.list.count ? fail("no samples are chosen") : result;
}

void samples_free(struct samples *samples)
{
    names_free(&samples->all);
    names_free(&samples->chosen);
}
