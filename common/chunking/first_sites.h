/* The first sites of the data, from which Ne is estimated and by which other files are checked. */
#ifndef COALPIPE_CHUNKING_FIRST_SITES_H
#define COALPIPE_CHUNKING_FIRST_SITES_H

#include "chunking/diversity.h"
#include "chunking/loader.h"
#include "chunking/site_statistics.h"

/* Set the first, and zero the rest. */
struct first_sites {
    uint32_t sites_left;
    struct diversity diversity;
    uint64_t sites;
    double called; /* summed over them */
    bool on_map, on_mu_map;
    bool lists_bases; /* the file has blocks or invariant records */
};

/* Read on in the loader's latest buffer, and count its sites. Returns 0, or -1 after reporting. */
int first_sites_add(struct first_sites *preview, struct loader *loader,
                    struct contig_buffer *buffer);

/* Once all are added: the statistics of the buffers from `first` on, which the caller frees. */
void first_sites_describe(const struct first_sites *preview, const struct contig_buffer *first,
                          struct site_statistics *statistics);

/* Each reports, and returns -1: that the buffers from `first` on have no site, and why; or that
 * the map lies elsewhere than the sites, which start on `contig`. */
int refuse_without_sites(const struct loader *loader, const struct contig_buffer *first);
int refuse_map(const struct genetic_map *map, const char *contig);

#endif
