/* Pairs of haplotypes from a user's file. */
#ifndef COALPIPE_FORMATS_PAIR_LIST_H
#define COALPIPE_FORMATS_PAIR_LIST_H

#include "formats/samples.h"
#include "stream/batch.h"

/* Zeroed is empty. The owner frees `pairs`. */
struct pair_list {
    struct pair *pairs;
    size_t count, capacity;
};

static inline void pair_list_add(struct pair_list *list, struct pair pair)
{
    PUSH(list->pairs, list->count, list->capacity, pair);
}

/* Each row names two haplotypes, or samples for both of theirs. Repeats are dropped. */
int pair_list_read(struct pair_list *list, const char *path, const struct samples *samples);

#endif
