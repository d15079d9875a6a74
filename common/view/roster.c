#include "view/roster.h"

#include <stdlib.h>
#include <string.h>

#include "base/table.h"
#include "view/names.h"

static void *index_of(const struct strings *names)
{
    void *index = khash_str2int_init();
    for (size_t i = 0; i < names->count; i++) khash_str2int_set(index, names->items[i], (int)i);
    return index;
}

static uint32_t look_up(void *index, const char *name)
{
    int found;
    return khash_str2int_get(index, name, &found) < 0 ? NO_INDEX : (uint32_t)found;
}

void roster_init(struct roster *roster, const struct header *header)
{
    roster->names = header_haplotype_names(header);
    roster->samples = index_of(&header->samples);
    roster->haplotypes = index_of(&roster->names);
}

void roster_free(struct roster *roster)
{
    khash_str2int_destroy(roster->samples);
    khash_str2int_destroy(roster->haplotypes);
    strings_free(&roster->names);
    *roster = (struct roster){0};
}

uint32_t roster_sample(const struct roster *roster, const char *name)
{
    return look_up(roster->samples, name);
}

uint32_t roster_haplotype(const struct roster *roster, const char *name)
{
    return look_up(roster->haplotypes, name);
}

static int mark_sample(const struct roster *roster, const char *name, bool *marks)
{
    size_t sample = roster_sample(roster, name);
    if (sample == NO_INDEX) return fail("the stream has no sample \"%s\"", name);
    marks[2 * sample] = marks[2 * sample + 1] = true;
    return 0;
}

static int mark_list(const struct roster *roster, const char *list, bool *marks)
{
    char *copy = xstrdup(list), *rest = copy;
    int result = 0;
    while (result == 0 && rest) result = mark_sample(roster, strsep(&rest, ","), marks);
    free(copy);
    return result;
}

static int mark_file(const struct roster *roster, const char *path, bool *marks)
{
    struct table table;
    int got = table_open(&table, path);
    table.strict_tabs = true;
    while (got == 0 && (got = table_next(&table)) > 0)
        got = mark_sample(roster, table.fields[0], marks);
    table_close(&table);
    return got;
}

bool *roster_choose(const struct roster *roster, const char *list, const char *file)
{
    const char *given = list ? list : file;
    bool *marks = NEW(bool, roster->names.count), others = !given || *given == '^';
    int result = list && file ? fail("give -s or -S, not both")
                 : list       ? mark_list(roster, list + others, marks)
                 : file       ? mark_file(roster, file + others, marks)
                              : 0;
    for (size_t h = 0; h < roster->names.count; h++) marks[h] ^= others;
    if (result == 0) return marks;
    free(marks);
    return NULL;
}
