/* What the carriers of nearby variants say about the branch on which a mutation fell. Mutations
 * with the same carriers measure its length, those among its carriers the depth below it, and
 * conflicting ones how far along the genome it lasts. */
#ifndef COALPIPE_ANALYSIS_AGES_SURROUNDINGS_H
#define COALPIPE_ANALYSIS_AGES_SURROUNDINGS_H

#include "popgen/columns.h"
#include "simd/isa.h"

/* A walk covers this many shared sites on each side, and sums up at each of its stops. */
enum { WALK_SITES = 128, WALK_STOPS = 12, STOP_FEATURES = 18 };
enum { SURROUNDINGS = WALK_STOPS * STOP_FEATURES + 2 };

/* The shared sites, each field in an array of its own, so that a vector holds a run of them. Every
 * array has WALK_SITES blanks at each end. */
struct neighbourhood {
    const struct columns *columns;
    size_t length;
    int32_t *count, *uncalled, *polarised; /* the last is -1 or 0 */
    double *theta, *rho;
    uint32_t *carriers, *missing; /* an array for each 32 haplotypes; `missing` may be NULL */
};

/* Borrows the columns. */
void neighbourhood_init(struct neighbourhood *shared, const struct columns *columns);
void neighbourhood_free(struct neighbourhood *shared);

/* For the site's carriers or, if `flipped`, for its other called haplotypes. */
typedef void surroundings_fn(const struct neighbourhood *shared, uint32_t site, bool flipped,
                             float features[SURROUNDINGS]);
ISA_DECLARE(surroundings_fn, surroundings);

#endif
