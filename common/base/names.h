/* Sets of names, numbered in the order in which they were added. Zeroed is empty. */
#ifndef COALPIPE_BASE_NAMES_H
#define COALPIPE_BASE_NAMES_H

#include "base/memory.h"

struct names {
    struct strings list; /* as first spelt */
    void *numbers;
};

void names_free(struct names *names);

/* The number of `name`, which is added if it is new. */
int names_add(struct names *names, const char *name);
/* The number of `name`, or -1. */
int names_find(const struct names *names, const char *name);

/* The same for contigs, which files spell differently: chr2 is 2, and chrM is MT. Where a set
 * lacks X, and has a 23 but no 24, that stands for X. Use one pair of functions on a set. */
int contigs_add(struct names *names, const char *contig);
int contigs_find(const struct names *names, const char *contig);

/* Orders contigs as people number them; "chr2" and "2" are equal. */
int compare_contigs(const char *a, const char *b);
/* How many of `contigs` the set has. */
size_t contigs_shared(const struct names *names, const struct names *contigs);

/* The first few names, for a message. */
struct names_in_brief {
    char text[160];
};
struct names_in_brief names_in_brief(const struct names *names);

#endif
