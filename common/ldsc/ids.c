#include "ldsc/ids.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#include <htslib/khash_str2int.h>
#pragma GCC diagnostic pop

#include "base/table.h"

int ids_find(const struct ids *ids, const char *name)
{
    int number;
    return khash_str2int_get(ids->index, name, &number) == 0 ? number : -1;
}

int ids_add(struct ids *ids, const char *name)
{
    int number = ids_find(ids, name);
    if (number >= 0) return number;
    if (!ids->index) ids->index = khash_str2int_init();
    number = (int)ids->names.count;
    strings_add(&ids->names, name);
    khash_str2int_set(ids->index, ids->names.items[number], number);
    return number;
}

int ids_read(struct ids *ids, const char *path)
{
    struct table table;
    int got = table_open(&table, path);
    while (got >= 0 && (got = table_next(&table)) > 0) ids_add(ids, table.fields[0]);
    if (got == 0 && !ids->names.count) got = fail("%s is empty", table.name);
    table_close(&table);
    return got;
}

void ids_free(struct ids *ids)
{
    khash_str2int_destroy(ids->index);
    strings_free(&ids->names);
    *ids = (struct ids){0};
}

bool same_names(const struct strings *a, const struct strings *b)
{
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++) same = !strcmp(a->items[i], b->items[i]);
    return same;
}
