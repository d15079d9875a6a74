/* One contig's tree sequence, as tskit's tables hold it. write_trees.py reads the rows as they
 * stand. */
#ifndef COALPIPE_ANALYSIS_ARG_TABLES_H
#define COALPIPE_ANALYSIS_ARG_TABLES_H

#include "stream/header.h"

enum { MOST_ROWS = INT32_MAX }; /* in a table. NO_INDEX is tskit's -1. */

struct node_row {
    double time;                     /* in generations */
    uint32_t population, individual; /* samples, and only they, have an individual */
};

struct edge_row {
    double left, right;
    uint32_t parent, child;
};

struct site_row {
    double position;
    uint64_t state; /* a letter */
};

struct mutation_row {
    uint32_t site, node, parent, state;
};

/* JSON objects, end to end. Zeroed is empty. */
struct metadata {
    struct bytes text;
    uint64_t *ends;
    size_t count, capacity;
};

/* Until tables_finish, the first nodes are all the header's haplotypes, present or not. */
struct tables {
    char *contig;
    double length;
    bool *present; /* by haplotype: anywhere on the contig */
    struct node_row *nodes;
    struct edge_row *edges;
    struct site_row *sites;
    struct mutation_row *mutations;
    size_t node_count, edge_count, site_count, mutation_count;
    size_t node_capacity, edge_capacity, site_capacity, mutation_capacity;
    struct metadata of_sites, individuals, populations;
    struct bytes of_contig, provenance; /* JSON */
    char timestamp[sizeof "2027-01-02T03:04:05Z"];
};

void tables_init(struct tables *tables, const struct header *header, const char *contig);
void tables_free(struct tables *tables);

/* `id` may be ".". `inferred` if the ancestral state is not the input's. */
void tables_add_site(struct tables *tables, int64_t position, char state, const char *id,
                     bool inferred);

/* Drop the absent haplotypes, and describe the samples and the pipe, whose last stage is `command`.
 * Returns 0, or -1 after reporting that tskit could not hold the tables. */
int tables_finish(struct tables *tables, const struct header *header, const char *command);

#endif
