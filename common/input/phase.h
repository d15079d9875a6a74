/* Heterozygotes of unknown phase, which say nothing of pairs across samples. */
#ifndef COALPIPE_INPUT_PHASE_H
#define COALPIPE_INPUT_PHASE_H

#include "input/record.h"
#include "input/samples.h"

struct phase {
    uint32_t *heterozygous, *unphased; /* for each sample, since the last check */
    uint64_t all_heterozygous, all_unphased;
};

void phase_init(struct phase *phase, size_t samples);
void phase_free(struct phase *phase);

/* Count the heterozygotes, and make the unphased ones missing. */
void phase_screen(struct phase *phase, struct calls *calls);

/* Refuse data in which the calls so far, or one sample's since the last check, are mostly
 * unphased. `name` is the file's. */
int phase_check(struct phase *phase, const struct samples *samples, const char *name);

#endif
