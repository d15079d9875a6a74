/* Reads a variant file into stretches, one for each contig that is wanted, a little at a time. */
#ifndef COALPIPE_INPUT_LOADER_H
#define COALPIPE_INPUT_LOADER_H

#include "input/ancestral.h"
#include "input/borders.h"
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
    const struct border_rule *borders;
    bool aligns_lookups;         /* as it does longer regions */
    struct ancestral *ancestral; /* or NULL */
    struct locus *locus;
    const struct bed *regions; /* or NULL for everything */

    bool indexed, held;           /* the file's current record is yet to be used */
    bool exhausted;               /* the last stretch has been started, and has ended */
    const char *contig;           /* of the latest stretch */
    struct wanted_contig *wanted; /* with an index, in the file's order */
    size_t wanted_count, next_wanted;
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

/* Read until the stretch has this many sites, or has ended. One that is not aligned ends once its
 * last target has its flank. Returns 0 or -1. */
int loader_fill(struct loader *loader, struct stretch *stretch, uint32_t sites);

/* End a stretch whose targets all have their chunks. Returns 0 or -1. */
int loader_finish(struct loader *loader, struct stretch *stretch);

#endif
