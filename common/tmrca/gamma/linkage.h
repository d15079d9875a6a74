/* What the whole sample says about the genealogy near each site, from comparing its carriers with
 * those of its neighbours. Two sites that show all four gametes have a recombination between them.
 */
#ifndef COALPIPE_TMRCA_GAMMA_LINKAGE_H
#define COALPIPE_TMRCA_GAMMA_LINKAGE_H

#include "popgen/columns.h"
#include "simd/isa.h"

/* Sites with two or more carriers are compared with this many such sites on each side. */
enum { LINKAGE_REACH = 12 };

struct linkage {
    /* Neighbours with the same carriers, with some of them, with more, and with four gametes. */
    float twins, inside, outside, conflicts;
    float near_conflicts; /* weighted by nearness and by the share of the rarest gamete */

    /* Per unit ρ, in the gap before the site: the conflicts that span it, and their weights. */
    double breaks, broad_breaks;
};

/* `sites` is zeroed, and has an element more than there are sites. */
typedef void linkage_fn(const struct columns *columns, uint32_t site_count, struct linkage *sites);
ISA_DECLARE(linkage_fn, linkage_find);

#endif
