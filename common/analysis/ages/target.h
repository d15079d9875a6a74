/* A variant to be dated. */
#ifndef COALPIPE_ANALYSIS_AGES_TARGET_H
#define COALPIPE_ANALYSIS_AGES_TARGET_H

#include "stream/chunk.h"

struct target {
    uint32_t variant, site; /* in the chunk; an indel or a fixed variant has no site */
    struct allele allele;   /* as the chunk has it; a fixed variant has none */
    bool fixed;
    uint32_t polarity;      /* as given */
    bool flipped;           /* the allele taken as derived is the one which those carriers lack */
    uint32_t count, called; /* of the allele taken as derived */
    float log_odds;         /* that it is derived */
};

/* The carriers of the chunk's allele. */
static inline uint32_t target_carriers(const struct target *target)
{
    return target->flipped ? target->called - target->count : target->count;
}

static inline void target_flip(struct target *target)
{
    target->flipped = !target->flipped;
    target->count = target->called - target->count;
    target->log_odds = -target->log_odds;
}

#endif
