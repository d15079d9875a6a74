#include "tmrca/import/foreign.h"

#include <stdlib.h>

#include "base/order.h"
#include "stream/codes.h"

void foreign_free(struct foreign *foreign)
{
    for (size_t c = 0; c < foreign->contig_names.list.count; c++) {
        struct foreign_contig *contig = &foreign->contigs[c];
        for (size_t i = 0; i < contig->count; i++) free(contig->series[i].entries);
        free(contig->series);
        pair_index_free(&contig->pairs);
    }
    names_free(&foreign->contig_names);
    free(foreign->contigs);
    free(foreign->row_numbers);
    pair_index_free(&foreign->rows);
    npy_close(&foreign->array);
    *foreign = (struct foreign){0};
}

struct foreign_contig *foreign_find_contig(const struct foreign *foreign, const char *name)
{
    int number = contigs_find(&foreign->contig_names, name);
    return number < 0 ? NULL : &foreign->contigs[number];
}

struct foreign_contig *foreign_add_contig(struct foreign *foreign, const char *name)
{
    size_t known = foreign->contig_names.list.count;
    size_t number = (size_t)contigs_add(&foreign->contig_names, name);
    if (number == known)
        PUSH(foreign->contigs, known, foreign->contig_capacity, (struct foreign_contig){0});
    return &foreign->contigs[number];
}

struct series *foreign_series(struct foreign_contig *contig, size_t index)
{
    while (contig->count <= index)
        PUSH(contig->series, contig->count, contig->capacity, (struct series){0});
    return &contig->series[index];
}

/* Returns a position that has two values, or -1. */
static int64_t sort_series(struct series *series)
{
    const entry *e = series->entries;
    sort_if_needed(series->entries, series->count, sizeof *e, compare_uint64);
    for (size_t i = 1; i < series->count; i++)
        if (e[i - 1] != e[i] && entry_position(e[i - 1]) == entry_position(e[i]))
            return entry_position(e[i]);
    return -1;
}

int foreign_sort(struct foreign *foreign, const char *path)
{
    for (size_t c = 0; c < foreign->contig_names.list.count; c++)
        for (size_t i = 0; i < foreign->contigs[c].count; i++) {
            int64_t twice = sort_series(&foreign->contigs[c].series[i]);
            if (twice >= 0)
                return fail("%s gives a pair two TMRCAs at %s:%lld", path,
                            foreign->contig_names.list.items[c], (long long)twice + 1);
        }
    return 0;
}

int foreign_mean_code(const struct foreign *foreign, double time)
{
    return time <= 0 || isinf(time) ? -1 : mean_encode(time / foreign->time_unit);
}
