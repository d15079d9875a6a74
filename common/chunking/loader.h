/* Reads a variant file into buffers, one for each contig that is wanted, a little at a time. */
#ifndef COALPIPE_CHUNKING_LOADER_H
#define COALPIPE_CHUNKING_LOADER_H

#include "chunking/borders.h"
#include "chunking/evidence/calling.h"
#include "chunking/evidence/lookahead.h"
#include "chunking/flanks.h"
#include "chunking/locus.h"
#include "chunking/panel.h"
#include "chunking/rates.h"
#include "formats/ancestral.h"

/* The owner fills in the fields down to `runs`, and frees what they point to. */
struct loader {
    struct variant_file *file;
    struct lookahead *ahead;
    const struct masks *masks;
    const struct rates *rates;
    const struct flank_rule *rule;
    const struct border_rule *borders;
    bool aligns_lookups; /* as it does longer regions */
    bool keep_gaps;
    struct ancestral *ancestral; /* or NULL */
    struct locus *locus;
    struct panel_preview *panel; /* is shown the records while the file is sketching */
    struct bed *regions;         /* or NULL for everything */
    const struct strings *runs;  /* whose contigs are added to the regions as they are met */

    struct calling calling;
    bool indexed;
    bool at_contig_start; /* with an index: the record at hand is its contig's first */
    const char *run_end;  /* of the run that is under way, or NULL */
    bool exhausted;       /* the last buffer has been started, and has ended */
    const char *contig;   /* of the latest buffer */
    const char *first_contig;
    struct wanted_contig *wanted; /* with an index, in the file's order */
    size_t wanted_count, next_wanted;
    struct names found;      /* the regions' contigs that were met */
    struct interval records; /* the range of those read on this contig */
    bool *target_met;
    char ancestral_text[2];
};

/* `path` is the file's. */
void loader_start(struct loader *loader, const char *path);
void loader_free(struct loader *loader);

/* Start on the next contig, and read as far as its first target. The buffer before must have
 * ended. Returns 1 and a buffer that the caller frees, or 0 if there is none, or -1. */
int loader_next(struct loader *loader, struct contig_buffer **buffer);

/* Read until the buffer has this many sites, or has ended. One that is not aligned ends once its
 * last target has its flank. Returns 0 or -1. */
int loader_fill(struct loader *loader, struct contig_buffer *buffer, uint32_t sites);

/* End a buffer whose targets all have their chunks. Returns 0 or -1. */
int loader_finish(struct loader *loader, struct contig_buffer *buffer);

/* The callable bp of the short contigs that lie among those read so far, by the order of the file's
 * header or else of its mask, and have no record. */
int64_t loader_unlisted_bp(const struct loader *loader);

#endif
