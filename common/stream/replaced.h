/* The guard against writing over a stream that belongs among the inputs, but is not opened as one:
 * after `-o part*.zst`, where the output's name was forgotten, or `zstdcat x.zst | ... -o x.zst`.
 * The output of an earlier run of the same job is not such a stream. */
#ifndef COALPIPE_STREAM_REPLACED_H
#define COALPIPE_STREAM_REPLACED_H

#include "stream/reader.h"

/* Check the declared outputs against the inputs, whose headers have been read. `writes_summary` if
 * summaries may be merged into another. Returns 0, or -1 after reporting. */
int expect_streams_spared(const struct reader *const *inputs, size_t count, bool writes_summary);

#endif
