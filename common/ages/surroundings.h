/* What the carriers of nearby variants say about the branch on which a mutation fell. Mutations
 * with the same carriers measure its length, those among its carriers the depth below it, and
 * conflicting ones how far along the genome it lasts. */
#ifndef COALPIPE_AGES_SURROUNDINGS_H
#define COALPIPE_AGES_SURROUNDINGS_H

#include "genotypes/columns.h"
#include "simd/isa.h"

/* A walk covers this many shared sites on each side, and sums up at each of its stops. */
enum { WALK_SITES = 128, WALK_STOPS = 12, STOP_FEATURES = 18 };
enum { SURROUNDINGS = WALK_STOPS * STOP_FEATURES + 2 };

/* For the site's carriers or, if `flipped`, for its other called haplotypes. */
typedef void surroundings_fn(const struct columns *columns, uint32_t site, bool flipped,
                             float features[SURROUNDINGS]);
ISA_DECLARE(surroundings_fn, surroundings);

#endif
