/* A simulation's true genealogy, read from a table of edges; the format is in true-tmrca(1). */
#ifndef COALPIPE_TMRCA_TRUTH_GENEALOGY_H
#define COALPIPE_TMRCA_TRUTH_GENEALOGY_H

#include <stdbool.h>

#include "formats/roster.h"
#include "stream/chunk.h"

struct genealogy_edge {
    struct interval where;
    uint32_t child, parent; /* indices of nodes */
};

struct genealogy_node {
    double time;    /* in generations; -1 for a haplotype, and NaN until it is seen as a parent */
    int64_t number; /* in the table */
    size_t first_edge, edge_count; /* those above it, which ascend and do not overlap */
};

/* One contig. The first nodes are the stream's haplotypes. */
struct contig_genealogy {
    struct genealogy_edge *edges;
    struct genealogy_node *nodes;
    size_t edge_count, edge_capacity, node_count, node_capacity;
    void *node_of_number;
};

struct genealogy {
    char *name;
    struct roster roster;
    struct names contig_names;
    struct contig_genealogy *contigs;
    size_t contig_capacity;
};

/* Keep what concerns the haplotypes of `header`. Free the genealogy even if reading fails. */
int genealogy_read(struct genealogy *genealogy, const char *path, const struct header *header);
void genealogy_free(struct genealogy *genealogy);

/* NULL after reporting that there is none. */
const struct contig_genealogy *genealogy_contig(const struct genealogy *genealogy,
                                                const char *contig);

/* A total order in which every parent follows its children, even where rounded times are equal. */
static inline bool node_precedes(const struct genealogy_node *a, const struct genealogy_node *b)
{
    return a->time < b->time || (a->time == b->time && a->number < b->number);
}

#endif
