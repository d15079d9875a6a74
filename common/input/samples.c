#include "input/samples.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/table.h"

bool is_sample_heading(const char *text)
{
    static const char *const headings[] = {
        "sample", "samples", "sample_id", "sampleid",   "sample id", "sample name", "sample_name",
        "id",     "iid",     "name",      "individual", "hap_a",     "hap1",        "sample1"};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        if (!strcasecmp(text, headings[i])) return true;
    return false;
}

int leading_name(const struct table *table, const struct names *known)
{
    enum { MOST_WORDS = 8 };
    int number = names_find(known, table->fields[0]);
    char *name = xstrdup(table->fields[0]);
    for (size_t i = 1; i < MIN(table->count, MOST_WORDS); i++) {
        char *longer = xformat("%s %s", name, table->fields[i]);
        free(name);
        name = longer;
        if (names_find(known, name) >= 0) number = names_find(known, name);
    }
    free(name);
    return number;
}

/* `table` is the list's file, or NULL. */
static int unknown_sample(const struct samples *samples, const struct table *table,
                          const char *name)
{
    if (samples->forced) {
        report_warning("the VCF has no sample \"%.80s\", which is left out", name);
        return 0;
    }
    char *why = xformat("the VCF has no sample \"%.80s\"; its samples are %s. vcf2pairs "
                        "--force-samples leaves out those that it lacks",
                        name, names_in_brief(&samples->all).text);
    int result = table ? table_fail(table, "%s", why) : fail("%s", why);
    free(why);
    return result;
}

static int read_row(struct names *listed, const struct table *table, const struct samples *samples)
{
    const struct names *known = &samples->all;
    int number = leading_name(table, known);
    if (number < 0 && table->fields[0][0] == '#') return 0;
    if (number >= 0)
        names_add(listed, known->list.items[number]);
    else if (listed->list.count || !is_sample_heading(table->fields[0]))
        return unknown_sample(samples, table, table->fields[0]);
    return 0;
}

int sample_list_read(struct names *listed, const char *path, const struct samples *samples)
{
    struct table table;
    int got = table_open(&table, path);
    table.strict_tabs = table.keep_comments = true; /* a name may start with # */
    while (got == 0 && (got = table_next(&table)) > 0) got = read_row(listed, &table, samples);
    if (got == 0 && !listed->list.count) got = fail("%s names no samples of the VCF", table.name);
    table_close(&table);
    return got;
}

static int split_list(struct names *listed, const char *list, const struct samples *samples)
{
    char *copy = xstrdup(list), *rest = copy;
    int result = 0;
    for (char *name; result == 0 && (name = strsep(&rest, ","));) {
        name += strspn(name, " ");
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
