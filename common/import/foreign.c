#include "import/foreign.h"

#include <stdlib.h>

#include "stream/codes.h"
#include "view/names.h"
#include "view/place.h"

void foreign_free(struct foreign *foreign)
{
    for (size_t c = 0; c < foreign->contig_names.count; c++) {
        struct foreign_contig *contig = &foreign->contigs[c];
        for (size_t i = 0; i < contig->count; i++) free(contig->series[i].entries);
        free(contig->series);
        pair_index_free(&contig->pairs);
    }
    khash_str2int_destroy(foreign->contig_numbers);
    strings_free(&foreign->contig_names);
    free(foreign->contigs);
    free(foreign->row_numbers);
    pair_index_free(&foreign->rows);
    npy_close(&foreign->array);
    *foreign = (struct foreign){0};
}

struct foreign_contig *foreign_find_contig(const struct foreign *foreign, const char *name)
{
    int number;
    if (khash_str2int_get(foreign->contig_numbers, contig_key(name), &number) < 0) return NULL;
    return &foreign->contigs[number];
}

struct foreign_contig *foreign_add_contig(struct foreign *foreign, const char *name)
{
    struct foreign_contig *known = foreign_find_contig(foreign, name);
    if (known) return known;
    size_t number = foreign->contig_names.count;
    strings_add(&foreign->contig_names, name);
    if (!foreign->contig_numbers) foreign->contig_numbers = khash_str2int_init();
    khash_str2int_set(foreign->contig_numbers, contig_key(foreign->contig_names.items[number]),
                      (int)number);
    RESERVE(foreign->contigs, foreign->contig_capacity, number + 1);
    foreign->contigs[number] = (struct foreign_contig){0};
    return &foreign->contigs[number];
}

struct series *foreign_series(struct foreign_contig *contig, size_t index)
{
    while (contig->count <= index)
        PUSH(contig->series, contig->count, contig->capacity, (struct series){0});
    return &contig->series[index];
}

static int ascending(const void *a, const void *b)
{
    entry x = *(const entry *)a, y = *(const entry *)b;
    return (x > y) - (x < y);
}

/* Returns a position that has two values, or -1. */
static int64_t sort_series(struct series *series)
{
    const entry *e = series->entries;
    size_t sorted = 1;
    while (sorted < series->count && e[sorted - 1] <= e[sorted]) sorted++;
    if (sorted < series->count) qsort(series->entries, series->count, sizeof *e, ascending);
    for (size_t i = 1; i < series->count; i++)
        if (e[i - 1] != e[i] && entry_position(e[i - 1]) == entry_position(e[i]))
            return entry_position(e[i]);
    return -1;
}

int foreign_sort(struct foreign *foreign, const char *path)
{
    for (size_t c = 0; c < foreign->contig_names.count; c++)
        for (size_t i = 0; i < foreign->contigs[c].count; i++) {
            int64_t twice = sort_series(&foreign->contigs[c].series[i]);
            if (twice >= 0)
                return fail("%s gives a pair two TMRCAs at %s:%lld", path,
                            foreign->contig_names.items[c], (long long)twice + 1);
        }
    return 0;
}

int foreign_mean_code(const struct foreign *foreign, double time)
{
    return time <= 0 || isinf(time) ? -1 : mean_encode(time / foreign->time_unit);
}
