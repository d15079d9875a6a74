/* The rates of genotype and switch errors, and a correction of the recent history, fitted to the
 * longest segments. Their lengths say how young they are, so any further differences are errors,
 * or show that the history expects too many or too few young segments. */
#ifndef COALPIPE_ANALYSIS_SEGMENTS_FIT_H
#define COALPIPE_ANALYSIS_SEGMENTS_FIT_H

#include "analysis/segments/candidates.h"

/* From the segments of at least `least_morgans` in these candidates. */
void fit_parameters(struct parameters *parameters, const struct header *header,
                    const struct candidates *longest, const struct bin_window *window,
                    double least_morgans);

#endif
