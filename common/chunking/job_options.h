/* Options as a command line, for the jobs of a fan-out. */
#ifndef COALPIPE_CHUNKING_JOB_OPTIONS_H
#define COALPIPE_CHUNKING_JOB_OPTIONS_H

#include "base/output.h"
#include "chunking/chunker.h"

/* Write one line with all of them but the file, the region, the shard and the threads. Numbers read
 * back exactly, and words are quoted for a shell where they need it. */
void print_job_options(struct output *out, const struct chunker_options *options);

#endif
