/* Records that wait in a temporary file until a result over all of them is known, so that memory
 * does not grow with the genome. Functions return 0, or -1 after reporting. */
#ifndef COALPIPE_BASE_SPOOL_H
#define COALPIPE_BASE_SPOOL_H

#include <stdbool.h>
#include <stdio.h>

struct spool {
    FILE *file;
};

int spool_open(struct spool *spool);
/* Also for one that is zeroed, or did not open. */
void spool_close(struct spool *spool);

/* A failure sticks, until spool_status or spool_rewind reports it. */
void spool_write(struct spool *spool, const void *bytes, size_t size);
/* False at the end, or after a failure. */
bool spool_read(struct spool *spool, void *bytes, size_t size);

int spool_status(const struct spool *spool);
/* Go back to the first record, to read. */
int spool_rewind(struct spool *spool);

#endif
