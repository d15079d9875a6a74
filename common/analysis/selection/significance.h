/* From the surprises of all of a run's tests to their p and q.
 *
 * Most of a genome is neutral, so its surprises should have an exponential's median and 95th
 * percentile. Genomic control moves them there, as far as the amount of data warrants. That takes
 * up what the simulations lacked. Strata are controlled apart, and share one set of q-values. */
#ifndef COALPIPE_ANALYSIS_SELECTION_SIGNIFICANCE_H
#define COALPIPE_ANALYSIS_SELECTION_SIGNIFICANCE_H

#include <stddef.h>
#include <stdint.h>

#include "base/cli.h"
#include "popgen/columns.h"

enum control { CONTROL_AUTO, CONTROL_FULL, CONTROL_NONE };
#define CLI_CONTROL(to)                                                                            \
    CLI_CHOICE(0, "control", "auto|full|none", to, "how far the bulk of the tests sets the null")

/* A place as one number, in blocks: stretches whose genealogies are about independent. */
static inline double place_in_blocks(struct place place)
{
    return (place.rho + place.theta / 4) / 25;
}

/* The nulls were fitted to the default filter's TMRCAs of sequence. */
bool tests_are_calibrated(const struct header *header, const char *method);
void note_uncalibrated(void);

struct significance;

struct significance *significance_new(size_t strata, enum control control, bool calibrated);
void significance_free(struct significance *significance);

/* Add tests in the order of the genome. `block` differs from one block to the next. */
void significance_add(struct significance *significance, size_t stratum, uint64_t block,
                      float surprise);
/* After the last. */
void significance_settle(struct significance *significance);

struct verdict {
    double p, q; /* the second is Benjamini and Hochberg's */
};

/* For a surprise that was added; NaN for NaN. */
struct verdict significance_verdict(const struct significance *significance, size_t stratum,
                                    float surprise);

#endif
