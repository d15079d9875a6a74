/* What the carriers of nearby variants say about the branch on which a mutation fell. Mutations
 * with the same carriers measure its length, those among its carriers the depth below it, and
 * conflicting ones how far along the genome it lasts. */
#ifndef COALPIPE_ANALYSIS_AGES_SURROUNDINGS_H
#define COALPIPE_ANALYSIS_AGES_SURROUNDINGS_H

#include "analysis/ages/target.h"
#include "popgen/columns.h"
#include "simd/isa.h"

/* A walk covers this many shared sites on each side, and sums up at each of its stops. */
enum { WALK_SITES = 128, WALK_STOPS = 12, STOP_FEATURES = 18 };
enum { SURROUNDINGS = WALK_STOPS * STOP_FEATURES + 2 };

/* The shared sites that are not rare, each field in an array of its own, so that a vector holds a
 * run of them. Every array has WALK_SITES blanks at each end. */
struct neighbourhood {
    const struct columns *columns;
    size_t sites, length;
    uint32_t
        *before; /* for each of the chunk's sites and their end, how many of these precede it */
    int32_t *count, *uncalled, *polarised; /* the last is -1 or 0 */
    double *theta, *rho;
    uint32_t *carriers, *missing; /* an array for each 32 haplotypes; `missing` may be NULL */
};

/* Borrows the columns. */
void neighbourhood_init(struct neighbourhood *shared, const struct columns *columns);
void neighbourhood_free(struct neighbourhood *shared);

/* Where a target lies. The sites from `first` up to `end` are its own: one, or none. */
struct spot {
    struct place place;
    uint32_t first, end;
};

/* For the carriers of the allele that is taken as derived. */
typedef void surroundings_fn(const struct neighbourhood *shared, const struct target *target,
                             struct spot spot, float features[SURROUNDINGS]);
ISA_DECLARE(surroundings_fn, surroundings);

#endif
