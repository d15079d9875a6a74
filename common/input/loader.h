/* Reads a variant file into stretches, one for each contig that is wanted, a little at a time. */
#ifndef COALPIPE_INPUT_LOADER_H
#define COALPIPE_INPUT_LOADER_H

#include "input/ancestral.h"
#include "input/flanks.h"
#include "input/locus.h"
#include "input/rates.h"
#include "input/variant_file.h"

/* The owner fills in the fields down to `regions`, and frees what they point to. */
struct loader {
    struct variant_file *file;
    const struct masks *masks;
    const struct rates *rates;
    const struct flank_rule *rule;
    struct ancestral *ancestral; /* or NULL */
    struct locus *locus;
    const struct bed *regions; /* or NULL for everything */

    bool indexed, held;      /* the file's current record is yet to be used */
    bool exhausted;          /* the last stretch has been started, and has ended */
    const char *contig;      /* of the latest stretch */
    size_t next_contig;      /* with an index, in file->contigs */
    struct names found;      /* the regions' contigs that were met */
    struct interval records; /* the range of those read on this contig */
    bool *target_met;
};

/* `path` is the file's. */
void loader_start(struct loader *loader, const char *path);
void loader_free(struct loader *loader);

/* Start on the next contig, and read as far as its first target. The stretch before must have
 * ended. Returns 1 and a stretch that the caller frees, or 0 if there is none, or -1. */
int loader_next(struct loader *loader, struct stretch **stretch);

/* Read until the stretch has this many sites, or has ended. With regions, it ends once the last
 * has its flank. Returns 0 or -1. */
int loader_fill(struct loader *loader, struct stretch *stretch, uint32_t sites);

#endif
