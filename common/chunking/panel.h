/* The first SNPs of a file, in all of its samples whichever are chosen: they show how its variants
 * were found and filtered. */
#ifndef COALPIPE_CHUNKING_PANEL_H
#define COALPIPE_CHUNKING_PANEL_H

#include "chunking/contig_buffer.h"
#include "popgen/frequency_filter.h"
#include "popgen/thinned.h"

enum { RECENT_PATTERNS = 512, SPACING_BINS = 128 };

struct panel_preview {
    bool everyone;         /* is chosen, so that the calls show what was made of their ploidy */
    uint64_t snps, beyond; /* in all; and past the current contig's targets */
    double called;         /* summed over the SNPs */
    struct panel_spectrum spectrum;
    uint32_t patterns[RECENT_PATTERNS]; /* hashes of the latest carriers */
    struct linked_snps linked;
    uint32_t spacings[SPACING_BINS]; /* in callable bp, by quarter octaves */
    double morgans, bp;              /* between neighbours */

    const char *contig;
    int64_t position;
    struct map_cursor map;
    double last_morgans;
};

void panel_preview_init(struct panel_preview *panel, uint32_t samples, bool everyone);
void panel_preview_free(struct panel_preview *panel);

/* Returns false once it has seen enough. Positions that come again are passed over. `doubled` says
 * that most samples have one haplotype. */
bool panel_preview_add(struct panel_preview *panel, const struct contig_buffer *buffer,
                       const struct record *record, bool doubled);

/* How many haplotypes have a call, typically. */
uint32_t panel_haplotypes(const struct panel_preview *panel);

/* As linked_snps_excess. */
double panel_recombination_excess(const struct panel_preview *panel, double mu);

/* The mean spacing of the SNPs over their median, leaving out what would be taken for gaps. It is
 * near 1.5 in sequence, and far more where only exons or tags were read. 0 if they are too few. */
double panel_clustering(const struct panel_preview *panel);

#endif
