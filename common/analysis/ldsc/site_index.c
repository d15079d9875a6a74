#include "analysis/ldsc/site_index.h"

#include <stdlib.h>

#include "base/order.h"

static int compare_places(const void *left, const void *right)
{
    const struct site_place *a = left, *b = right;
    if (a->contig != b->contig) return a->contig < b->contig ? -1 : 1;
    return COMPARE(a->position, b->position);
}

void site_index_init(struct site_index *index, const struct sites *sites)
{
    *index =
        (struct site_index){.places = NEW(struct site_place, sites->count), .count = sites->count};
    const struct strings *names = &sites->chromosomes.list;
    int *contigs = NEW(int, names->count);
    for (size_t i = 0; i < names->count; i++)
        contigs[i] = contigs_add(&index->contigs, names->items[i]);
    for (size_t i = 0; i < sites->count; i++)
        index->places[i] =
            (struct site_place){contigs[sites->items[i].chromosome], sites->items[i].position, i};
    free(contigs);
    qsort(index->places, index->count, sizeof(struct site_place), compare_places);
}

void site_index_free(struct site_index *index)
{
    names_free(&index->contigs);
    free(index->places);
}

int site_index_contig(const struct site_index *index, const char *name)
{
    return contigs_find(&index->contigs, name);
}

const struct site_place *site_index_seek(const struct site_index *index, int contig,
                                         int64_t position)
{
    const struct site_place wanted = {contig, position, 0};
    return index->places +
           lower_bound(&wanted, index->places, index->count, sizeof wanted, compare_places);
}
