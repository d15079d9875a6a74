/* Distinct names, numbered from 0 in the order in which they were added. Zeroed is empty. */
#ifndef COALPIPE_LDSC_IDS_H
#define COALPIPE_LDSC_IDS_H

#include <stdbool.h>

#include "base/memory.h"

struct ids {
    struct strings names;
    void *index;
};

/* The number of `name`, or -1. */
int ids_find(const struct ids *ids, const char *name);
/* The number of `name`, which is added if it is new. */
int ids_add(struct ids *ids, const char *name);
/* Add the first field of each row of a file. An empty list is an error. */
int ids_read(struct ids *ids, const char *path);
void ids_free(struct ids *ids);

bool same_names(const struct strings *a, const struct strings *b);

#endif
