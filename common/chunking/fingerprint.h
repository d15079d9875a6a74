/* Digests of a job's inputs, by which a merge tells regions of other data or parameters. */
#ifndef COALPIPE_CHUNKING_FINGERPRINT_H
#define COALPIPE_CHUNKING_FINGERPRINT_H

#include "chunking/chunker.h"
#include "chunking/evidence/masks.h"
#include "stream/origin.h"

/* Maps and masks count by their meaning. Variants and ancestral sequence, which are too large to
 * read for this, count by their files' sizes and a megabyte of their bytes. No name counts. */
struct inputs fingerprint(const struct chunker_options *options, const struct rates *rates,
                          const struct masks *masks);

#endif
