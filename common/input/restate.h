/* Options as a command line, for the jobs of a fan-out. */
#ifndef COALPIPE_INPUT_RESTATE_H
#define COALPIPE_INPUT_RESTATE_H

#include "base/output.h"
#include "input/feed.h"

/* Write one line with all of them but the file, the region, the shard and the threads. Numbers read
 * back exactly, and words are quoted for a shell where they need it. */
void restate_options(struct output *out, const struct feed_options *options);

#endif
