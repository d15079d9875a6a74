/* Tables that say something of each sample: its population, or its age. */
#ifndef COALPIPE_FORMATS_POPULATIONS_H
#define COALPIPE_FORMATS_POPULATIONS_H

#include "base/names.h"
#include "stream/header.h"

/* Add to `populations`, which may be zeroed, the members of `population` that a file lists; or, if
 * that is NULL, those of a table of samples and populations. Adds to *strangers the rows whose
 * samples are not among `samples`. Returns 0, or -1 after reporting. */
int populations_read(struct populations *populations, const char *path, const char *population,
                     const struct names *samples, size_t *strangers);

/* Each sample's age in generations, which the caller frees; 0 for those not listed. `all` are the
 * names that a row may have. Returns NULL after reporting. */
double *sample_ages_read(const char *path, const struct names *samples, const struct names *all);

#endif
