/* Numbers pairs from 0 in order of first sight. A pair and its reverse are the same. */
#ifndef COALPIPE_STREAM_PAIR_INDEX_H
#define COALPIPE_STREAM_PAIR_INDEX_H

#include "stream/batch.h"

/* Zeroed is empty. */
struct pair_index {
    struct pair *pairs; /* by number, as first given */
    size_t count, capacity;
    void *numbers;
};

uint32_t pair_index_add(struct pair_index *index, struct pair pair);
/* NO_INDEX if the pair was never added. */
uint32_t pair_index_find(const struct pair_index *index, struct pair pair);
void pair_index_free(struct pair_index *index);

#endif
