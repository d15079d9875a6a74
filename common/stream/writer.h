/* Writing a stream: the header, then each chunk followed by batches that hold chunk->pair_count
 * pairs in all. Each function returns 0, or -1 after reporting. */
#ifndef COALPIPE_STREAM_WRITER_H
#define COALPIPE_STREAM_WRITER_H

#include "stream/batch.h"

struct writer;

/* `path` is as for output_open. `command`, unless NULL, is added to the header's, which the writer
 * borrows until it is closed. */
struct writer *writer_open(const char *path, struct header *header, const char *command);

/* Borrows the chunk until its last batch is written. */
int writer_chunk(struct writer *writer, const struct chunk *chunk);
int writer_batch(struct writer *writer, const struct batch *batch);

/* Pass on optional records, already framed. */
void writer_extra(struct writer *writer, const struct bytes *records);

/* As output_close. Only a job whose `result` is 0 gets its end record. */
int writer_close(struct writer *writer, int result);

#endif
