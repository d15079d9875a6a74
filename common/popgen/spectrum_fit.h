/* A quick history from the frequency spectrum alone; equation 11 of coalpipe-methods(7). */
#ifndef COALPIPE_POPGEN_SPECTRUM_FIT_H
#define COALPIPE_POPGEN_SPECTRUM_FIT_H

#include "popgen/history.h"
#include "popgen/spectrum.h"

/* Returns `*count` epochs, which the caller frees. Their mean TMRCA gives back the diversity, which
 * is `differences` over the spectrum's sequence, with those of the variants that were not kept. */
struct epoch *spectrum_fit(const struct spectrum *spectrum, struct kept kept, double differences,
                           uint32_t *count);

#endif
